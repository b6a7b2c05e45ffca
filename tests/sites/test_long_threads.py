"""A thread too long for one call keeps its solution, its end and the post that the URL names."""

import pytest

from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS
from tests.sites import apis, more_apis
from tests.sites.apis import api_settings, as_json, asked, github_post, serve
from tests.support.world import Response

ISSUE = "http://github.com/o/r/issues/1"
COMMENTS = "/repos/o/r/issues/1/comments"
GITLAB = "http://gitlab.com/g/s/p/-/issues/1"
TOPIC = "http://forum.example/t/export/7"


def paged(path, total, item):
    def answer(query):
        page, last = int(query.get("page", [1])[0]), -(-total // 100)
        url = f"<https://api.github.com{path}?per_page=100&page="
        link = f'{url}{page + 1}>; rel="next", {url}{last}>; rel="last"' if page < last else ""
        numbers = range(page * 100 - 99, min(page * 100, total) + 1)
        return as_json(list(map(item, numbers)), Link=link or f'{url}1>; rel="first"')

    return answer


def long_issue(total):
    def comment(number):
        return github_post(number, "ann", 6, f"Comment {number}.", issue_url="http://a/issues/1")

    comments = paged(COMMENTS, total, comment)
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


async def test_every_solution_of_a_long_topic_is_read(sim):
    numbers = range(300, 800, 100)
    routes = serve(sim, apis.discourse(900), "forum.example")
    routes["/t/7.json"]["accepted_answers"] = [{"id": 1000 + n, "post_number": n} for n in numbers]
    async with sim.running(**api_settings()):
        reply = await sim.fetch(TOPIC, max_chars=80000)
    assert all(f"## user{n} · 2025-03-05 · accepted" in reply["content"] for n in numbers)


@pytest.mark.parametrize(("suffix", "number"), [("/last", 900), ("/850", 850), ("?page=30", 681)])
async def test_a_long_topic_is_read_from_where_the_url_points(sim, suffix, number):
    routes = serve(sim, apis.discourse(900), "forum.example")
    routes[f"/t/export/7{suffix}"] = Response(apis.FORUM_PAGE)
    routes["/t/7.json"]["highest_post_number"] = 900
    del routes["/t/7.json"]["post_stream"]["stream"][100:200]  # deleted posts
    async with sim.running(**api_settings()):
        reply = await sim.fetch(TOPIC + suffix, max_chars=80000)
    assert f"The URL points to #post_{number}\n" in reply["content"]
    assert f"Post {number}." in reply["content"] and reply["content_quality"] == "partial"
    assert f"before #post_{number}," in reply["warnings"][0]


@pytest.mark.parametrize(
    ("fragment", "path"),
    [
        ("issuecomment-", "issues/comments"),
        ("pullrequestreview-", "pulls/2/reviews"),
        ("discussion_r", "pulls/comments"),
        ("r", "pulls/comments"),
    ],
)
async def test_a_long_pull_request_keeps_the_end_of_each_list_and_the_named_post(
    sim, fragment, path
):
    routes = apis.github()
    routes["/repos/o/r/pulls/2"] |= {"comments": 1500, "review_comments": 1500}
    routes[f"/repos/o/r/{path}/777"] = github_post(777, "ann", 6, "The named one.")
    lists = ("issues/2/comments", "pulls/2/reviews", "pulls/2/comments")
    for name in lists:
        routes[f"/repos/o/r/{name}"] = paged(
            f"/repos/o/r/{name}", 1500, lambda n, name=name: github_post(n, "ann", 6, f"{name} {n}")
        )
    serve(sim, routes)
    async with sim.running(**api_settings()):
        reply = await sim.fetch(f"http://github.com/o/r/pull/2#{fragment}777")
        assert reply["content"].strip().endswith("The named one.")
        assert [await holds(sim, reply, f"{name} 1500") for name in lists] == [True] * 3


@pytest.mark.parametrize("total", [100, 101, 350])
async def test_a_gitlab_thread_that_fits_has_each_comment_once(sim, total):
    routes = serve(sim, more_apis.forges() | {"/api/graphql": more_apis.gitlab_notes(total)})
    routes["/api/v4/projects/g%2Fs%2Fp/issues/1"]["user_notes_count"] = total
    async with sim.running(**api_settings()):
        reply = await sim.fetch(GITLAB, max_chars=80000)
    notes = [line for line in reply["content"].splitlines() if line.startswith("Note ")]
    assert notes == [f"Note {number}." for number in (1, 3, 2, *range(4, total + 1))]
    assert reply["content_quality"] == "good" and "warnings" not in reply


async def test_a_long_gitlab_thread_has_its_end_and_the_comment_that_is_named(sim):
    routes = serve(sim, more_apis.forges() | {"/api/graphql": more_apis.gitlab_notes(1500)})
    routes["/api/v4/projects/g%2Fs%2Fp/issues/1"]["user_notes_count"] = 1500
    async with sim.running(**api_settings()):
        plain = await sim.fetch(GITLAB)
        assert plain["content_quality"] == "partial" and await holds(sim, plain, "Note 1500.")
        named = await sim.fetch(f"{GITLAB}#note_1234")
        assert named["content"].strip().endswith("Note 1234.")
        assert not await holds(sim, await sim.fetch(f"{GITLAB}#note_9999"), "Note 9999.")
