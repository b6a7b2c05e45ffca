"""A thread too long for one call keeps its solution, its end and the post that the URL names."""

import pytest

from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS
from tests.sites import apis
from tests.sites.apis import api_settings, as_json, asked, github_post, serve

ISSUE = "http://github.com/o/r/issues/1"
COMMENTS = "/repos/o/r/issues/1/comments"
TOPIC = "http://forum.example/t/export/7"


def long_issue(total):
    def comment(number):
        return github_post(number, "ann", 6, f"Comment {number}.", issue_url="http://a/issues/1")

    def comments(query):
        page, last = int(query.get("page", [1])[0]), -(-total // 100)
        url = f"<https://api.github.com{COMMENTS}?per_page=100&page="
        link = f'{url}{page + 1}>; rel="next", {url}{last}>; rel="last"' if page < last else ""
        numbers = range(page * 100 - 99, min(page * 100, total) + 1)
        return as_json(list(map(comment, numbers)), Link=link or f'{url}1>; rel="first"')

    routes = apis.github()
    routes["/repos/o/r/issues/1"]["comments"] = total
    elsewhere = comment(9999) | {"issue_url": "http://a/issues/21"}
    one = "/repos/o/r/issues/comments/"
    return routes | {COMMENTS: comments, f"{one}1234": comment(1234), f"{one}9999": elsewhere}


async def holds(sim, reply, words):
    found = await sim.fetch(evidence_id=reply["evidence_id"], find=words)
    return found.get("matches") == 1


async def test_a_long_issue_has_its_end_and_the_comment_that_is_named(sim):
    serve(sim, long_issue(1500))
    async with sim.running(**api_settings()):
        plain = await sim.fetch(ISSUE)
        assert len(asked(sim)) == MAX_SITE_REQUESTS and plain["content_quality"] == "partial"
        assert await holds(sim, plain, "Comment 1500.")
        assert not await holds(sim, plain, "Comment 1234.")
        assert (await sim.fetch(f"{ISSUE}#issuecomment-1500"))["cache"] == "hit"
        named = await sim.fetch(f"{ISSUE}#issuecomment-1234")
        assert named["content"].strip().endswith("Comment 1234.")
        assert await holds(sim, named, "Comment 1500.")
        foreign = await sim.fetch(f"{ISSUE}#issuecomment-9999")
        assert not await holds(sim, foreign, "Comment 9999.")


async def test_an_issue_that_fits_is_in_order_and_costs_no_more_requests(sim):
    serve(sim, long_issue(350))
    async with sim.running(**api_settings()):
        reply = await sim.fetch(ISSUE, max_chars=80000)
    comments = [line for line in reply["content"].splitlines() if line.startswith("Comment ")]
    assert comments == [f"Comment {number}." for number in range(1, 351)]
    assert len(asked(sim)) == 5 and "warnings" not in reply


@pytest.mark.parametrize(
    "solved",
    [{"accepted_answer": {"post_number": 300}}, {"accepted_answers": [{"post_number": 300}]}],
)
async def test_a_long_topic_has_its_solution_its_end_and_the_post_that_is_named(sim, solved):
    routes = serve(sim, apis.discourse(900), "forum.example")
    routes["/t/7.json"] |= solved
    async with sim.running(**api_settings()):
        reply = await sim.fetch(TOPIC, max_chars=80000)
        named = await sim.fetch(f"{TOPIC}#post_333")
    assert "Solved in #post_300" in reply["content"]
    assert "## user300 · 2025-03-05 · accepted" in reply["content"]
    assert reply["content"].endswith("Post 900.") and reply["next_page"] == f"{TOPIC}/201"
    assert len(reply["warnings"]) == 1
    assert named["content"].strip().endswith("Post 333.")
