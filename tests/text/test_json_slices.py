import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.text import json_slices

TEXTS = st.text('a"\\\n\x01é😀u0', max_size=40)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(TEXTS, inner, max_size=4),
    max_leaves=8,
)


@given(VALUES, st.integers(7, 12))
def test_it_agrees_with_the_standard_functions_wherever_a_slice_ends(value, chars):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_slices, "_SLICE_CHARS", chars)
        patch.setattr(json_slices, "_SLICE_ITEMS", 2)
        data = json_slices.encode(value)
        assert data == json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
        assert json_slices.decode(data) == value
