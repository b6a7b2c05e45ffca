"""The cases for documents, slides, web archives and feeds."""

import pytest

from tests.support.cases import cases, name_of, run_case

NAMES = """doc-text-box podcast slide-order wiki-export word-6 word-form word-imported-html
    word-merged-down word-numbering-zh word-repeating-rows word-ruby"""


@pytest.mark.parametrize("case", cases(*NAMES.split()), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)
