"""The readers on replies that other projects saved from the real services."""

import re

import pytest

from tests.sites.apis import api_settings, headings, serve
from tests.support.shared_data import DATA, needs_data
from tests.support.world import Response

PYGITHUB = "/repos/PyGithub/PyGithub"


def recorded(name, **headers):
    return Response(
        (DATA / "sites" / name).read_bytes(), headers=headers, content_type="text/plain"
    )


def issue_comments(query):
    number = int(query.get("page", [1])[0])
    following = (
        f"https://api.github.com/repositories/3544490/issues/1136/comments?page={number + 1}"
    )
    link = f'<{following}>; rel="{"next" if number < 3 else "prev"}"'
    return recorded(f"github/issue-comments-{number}.json", Link=link)


def routes():
    files = {
        "/2.3/questions/17870": "stackexchange/question.json",
        "/2.3/questions/17870/answers": "stackexchange/answers.json",
        f"{PYGITHUB}/issues/1136": "github/issue.json",
        f"{PYGITHUB}/pulls/31": "github/pull.json",
        f"{PYGITHUB}/pulls/31/comments": "github/pull-review-comments.json",
        f"{PYGITHUB}/contents/": "github/contents.json",
        PYGITHUB: "github/repository.json",
        "/gists/790381": "github/gist.json",
        "/api/v1/items/8863": "hackernews/item.json",
        "/t/57.json": "discourse/topic-2013.json",
        "/t/212419.json": "discourse/topic-solved.json",
        "/t/223334.json": "discourse/topic-long.json",
        "/entrez/eutils/efetch.fcgi": "pubmed/efetch.xml",
    }
    forum = Response('<html><meta name="generator" content="Discourse 3"><body>Loading</body>')
    return {path: recorded(name) for path, name in files.items()} | {
        **dict.fromkeys(("/t/a/57", "/t/a/212419", "/t/a/223334"), forum),
        f"{PYGITHUB}/issues/1136/comments": issue_comments,
        "/repositories/3544490/issues/1136/comments": issue_comments,
    }


# The page, how many posts it has, and a pattern that its content matches.
PAGES = [
    (
        "quant.stackexchange.com/questions/17870",
        4,
        r"Matt Wolf · 2015-05-19 · score 76.*statquant · 2015-05-28 · score 50 · accepted.*```",
    ),
    (
        "github.com/PyGithub/PyGithub/issues/1136",
        8,
        r"#1136: open.*micahsteinberg · 2019-06-11.*stale\[bot\].*engn33r · 2024-03-24",
    ),
    ("github.com/PyGithub/PyGithub/pull/31", 3, "merged.*45 files.*test/IssueEvent.py line 7"),
    ("github.com/PyGithub/PyGithub", 0, "Typed interactions.*LGPL-3.0 · 6,627 stars.*on main"),
    ("github.com/PyGithub/PyGithub/tree/master", 0, "- doc/\n- github/\n- scripts/\n- .gitignore"),
    ("gist.github.com/jmccartie/790381", 0, r"defleppard.rb\n\n```ruby\ndef leppard\(shotgun\)"),
    ("news.ycombinator.com/item?id=8863", 13, "score 104.*zach · 2007-04-04 · reply to rwalker"),
    ("http://api.example/t/a/57", 4, "## samsaffron · 2013"),
    ("http://api.example/t/a/212419", 14, "MikeMcQ · 2024-01-28 · score 6 · accepted"),
    ("http://api.example/t/a/223334", 20, "24 posts"),
    ("pubmed.ncbi.nlm.nih.gov/27797938/", 0, "TERT gene region.*Gut, 2017.*312510.*## CONCLUSIONS"),
]


@needs_data
@pytest.mark.parametrize(("url", "posts", "pattern"), PAGES, ids=[page[0] for page in PAGES])
async def test_a_recorded_page(sim, url, posts, pattern):
    serve(sim, routes())
    async with sim.running(**api_settings()):
        reply = await sim.fetch(url, max_chars=80000)
    assert re.search(pattern, reply["content"], re.DOTALL)
    assert sum(" · 20" in line for line in headings(reply)) == posts
