"""What a release stored, and the cursors that it gave out, must open whole in every later one.

Each folder of fixtures/ was written by the release of that format. Never write one again.
"""

import json
import shutil
from pathlib import Path

import pytest

from odysseus_web_mcp.store.files import FILE_NAME
from odysseus_web_mcp.store.schema import FORMAT

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_a_released_store_opens_whole(sim, version):
    folder = FIXTURES / f"format-{version}"
    sim.data_dir.mkdir()
    shutil.copy(folder / FILE_NAME, sim.data_dir)
    async with sim.running():
        for call in json.loads((folder / "expected.json").read_text("utf-8")):
            reply = await sim.fetch(**call["arguments"])
            assert {name: reply.get(name) for name in call["reply"]} == call["reply"]
    assert sim.network.requests == []
