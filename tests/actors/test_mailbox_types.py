"""A request sent to the wrong actor fails mypy."""

import re
import subprocess
import sys

from tests.support.launch import ROOT

PROGRAM = """
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, StoreMailbox
from odysseus_web_mcp.messages.requests import Fetch, LoadBody
async def main(store: StoreMailbox, extract: ExtractMailbox) -> bytes:
    await store.ask(Fetch("https://a.example/", 0))
    await extract.ask(LoadBody("id"))
    return await store.ask(LoadBody("id"))
"""


def test_only_the_wrong_requests_are_refused(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", program]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r":(\d+): error.*\[(.*)\]", printed) == [("5", "arg-type"), ("6", "arg-type")]
