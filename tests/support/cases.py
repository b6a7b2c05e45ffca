"""Runs the cases in `tests/cases/data`, whose README gives their keys.

A test file names the cases that it covers:

    @pytest.mark.parametrize("case", cases(group="pdf"), ids=name_of)
    async def test_case(sim, case):
        await run_case(sim, case)
"""

import json
import re
from pathlib import Path

from odysseus_web_mcp.tools.replies import to_json
from tests.support.world import Response

FOLDER = Path(__file__).parents[1] / "cases" / "data"
_FIRST, _SECOND = (
    json.loads((FOLDER / name).read_text("utf-8")) for name in ("cases.json", "cases-2.json")
)
CASES = {case["name"]: case for case in _FIRST + _SECOND}


def cases(*names, group=None):
    """A group is taken from `cases.json` alone. A case of `cases-2.json` runs once it is named."""
    return [CASES[name] for name in names] + [case for case in _FIRST if case["group"] == group]


def name_of(case):
    return case["name"]


async def run_case(sim, case):
    """Serves the case's file or results on the fake network, calls the tool and checks it."""
    async with sim.running():
        if case.get("tool") == "web_search":
            results = [result | {"content": result["snippet"]} for result in case["results"]]
            sim.hosts["searxng.example"] = Response(json.dumps({"results": results}))
            reply = await sim.tools.call("web_search", case["arguments"])
        else:
            body = (FOLDER / case["file"]).read_bytes()
            status, headers = case.get("status", 200), case.get("headers", {})
            served = Response(body, status, headers, content_type=case["content_type"])
            path = "/" + case.get("path", case["file"]).removeprefix("/")
            missing = Response("No such page", 404)
            own_path = re.split("[#?]", path)[0]
            sim.hosts["site.example"] = lambda seen: (
                served if seen.target.partition("?")[0] == own_path else missing
            )
            reply = await sim.fetch(f"http://site.example{path}", **case["arguments"])
        stored = None
        if reply["exit_code"] and case.get("or_by_evidence_id"):
            stored = await sim.fetch(evidence_id=reply["evidence_id"])
    check_case(case, reply, stored)
    return reply


def check_case(case, reply, stored=None):
    """For a case whose server the test sets up itself."""
    assert case.get("may_fail") or not reply["exit_code"], reply
    urls = "".join(source["url"] + "\n" for source in reply.get("sources", []))
    content = (stored or reply).get("content", urls)
    for text in case.get("must_contain", []):
        assert text in content
    for text in case.get("must_not_contain", []):
        assert text not in content
    for pattern in case.get("must_match", []):
        assert re.search(pattern, content), (pattern, content)
    for pattern in case.get("must_not_match", []):
        assert not re.search(pattern, content), (pattern, content)
    for pattern in case.get("reply_must_match", []):
        assert re.search(pattern, to_json(reply)), (pattern, reply)
