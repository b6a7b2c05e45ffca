"""What each reader makes of its API's replies."""

from hashlib import sha256

import pytest

from odysseus_web_mcp.cli.terminal import fetch_text
from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.sites.registry import APIS, find_route
from odysseus_web_mcp.text.tolerant import Json
from tests.sites import apis
from tests.sites.apis import api_settings, asked, headings, serve
from tests.support.world import Response


async def fetch(sim, routes, url, host="api.example", **arguments):
    serve(sim, routes, host)
    async with sim.running(**api_settings()):
        return await sim.fetch(url, **{"max_chars": 80000, **arguments})


@pytest.mark.parametrize(
    ("url", "via"),
    [
        ("https://www.stackoverflow.com/questions/7/why/9?x=1#9", "stackexchange"),
        ("https://ru.stackoverflow.com./q/7/123", "stackexchange"),
        ("https://math.meta.stackexchange.com/a/9/123", "stackexchange"),
        ("https://mathoverflow.net/questions/7/", "stackexchange"),
        ("https://stackoverflow.com/questions/tagged/python", None),
        ("https://api.stackexchange.com/questions/7", None),
        ("https://notstackoverflow.com/questions/7", None),
        ("https://stackoverflow.com.example/questions/7", None),
        ("https://github.com/o/r.js.git", "github"),
        ("https://github.com/o/r/?tab=readme-ov-file", "github"),
        ("https://github.com/o/r?tab=MIT-1-ov-file", None),
        ("https://github.com/topics/python", None),
        ("https://github.com/o/r/issues", None),
        ("https://github.com/o/r/pull/2/files", "github"),
        ("https://github.com/o/r/pull/2/changes", "github"),
        ("https://github.com/o/r/pull/2/files/abc..def", None),
        ("https://github.com/o/r/pull/2.diff", None),
        ("https://gist.github.com/42.git", "github"),
        ("https://docs.google.com/a/firm.example/document/d/abc/edit", "google_docs"),
        ("https://docs.google.com/u/1/spreadsheets/d/abc/htmlview", "google_sheets"),
        ("https://www.ncbi.nlm.nih.gov/m/pubmed/123/", "pubmed"),
        ("https://github.com:8443/o/r", None),
        ("https://gist.github.com/alder/" + "ab" * 16, "github"),
        ("https://gist.github.com/alder", None),
        ("https://news.ycombinator.com/item?id=1&p=2", "hackernews"),
        ("https://news.ycombinator.com/item?id=../x", None),
        ("https://salsa.example/a/b/c/-/blob/main/x.py", "gitlab"),
        ("https://docs.google.com/document/u/0/d/abc/edit?usp=sharing", "google_docs"),
        ("https://docs.google.com/document/d/e/abc/pub", None),
        ("https://docs.google.com/document/d/abc/export?format=pdf", None),
        ("https://www.ncbi.nlm.nih.gov/pubmed/123", "pubmed"),
        ("https://forum.example/t/7", "discourse"),
        ("https://forum.example/t/7.json", None),
    ],
)
def test_which_reader_takes_a_url(url, via):
    found = find_route(url)
    assert (found and found[0].via) == via


async def test_a_question_has_its_answers_and_their_comments(sim):
    url = "https://superuser.com/questions/7/why"
    reply = await fetch(sim, apis.stackexchange(), url)
    assert reply["content"].split("\n\n") == [
        '# Why "export" stops',
        "Tags: io · 2 answers (#8 is the accepted one)",
        *("## René · 2025-03-05 · score 12 · question", "Why does it stop?"),
        *("## birch · 2025-03-06 · score 87 · accepted", "Set this:"),
        "```\n# seconds\nkeepalive = 60\n```",
        *("### dell · 2025-03-08", "Now called `heartbeat`"),
        *("## cedar · 2025-03-07 · score -3", "#### Split it", "In two."),
    ]
    fields = [reply[name] for name in ("via", "url", "final_url", "author", "content_quality")]
    assert fields == ["stackexchange", url, url, "René", "good"]
    assert reply["links"] == [{"url": "https://superuser.com/tags/io", "text": "stop"}]
    assert len(asked(sim)) == 3 and "| via: stackexchange |" in fetch_text(reply)
    assert all("site=superuser.com&filter=withbody" in target for target in asked(sim))


@pytest.mark.parametrize("path", ["/a/9", "/questions/7/why/9"])
async def test_a_linked_answer_comes_first(sim, path):
    reply = await fetch(sim, apis.stackexchange(), f"https://stackoverflow.com{path}")
    assert [line.split()[1] for line in headings(reply)[1:3]] == ["René", "cedar"]
    assert "heartbeat" in reply["content"]


async def test_answers_are_read_page_by_page_and_a_shortfall_is_stated(sim):
    routes = apis.stackexchange()
    answers = routes["/2.3/questions/7/answers"]["items"]
    routes["/2.3/questions/7"]["items"][0]["answer_count"] = 3
    routes["/2.3/questions/7/answers"] = lambda query: {
        "items": [answers[query["page"] != ["1"]]],
        "has_more": True,
    }
    reply = await fetch(sim, routes, "https://stackoverflow.com/q/7")
    assert reply["content"].count("In two.") == reply["content"].count("heartbeat") == 1
    assert reply["warnings"] == ["This has 2 of the 3 answers."]


async def test_an_issue_has_its_state_and_comments_and_no_hidden_text(sim):
    reply = await fetch(sim, apis.github(), "https://github.com/o/r/issues/1")
    assert reply["content"].split("\n\n") == [
        "# Export",
        "Issue #1: closed 2025-04-01 as not planned · Labels: bug · 2 comments",
        *("## alder · 2025-03-05", "It stops."),
        *("## birch · 2025-03-06 · score 4", "Use keepalive."),
        *("## cedar · 2025-03-07 · member", "Fixed in 4.3."),
    ]


@pytest.mark.parametrize("kind", ["pull", "issues"])
async def test_a_pull_request_has_its_reviews_in_order(sim, kind):
    reply = await fetch(sim, apis.github(), f"https://github.com/o/r/{kind}/2")
    assert reply["content"].split("\n\n")[1:] == [
        "Pull request #2: merged 2025-03-09 · From: fix · Into: main · 1 comment",
        "## alder · 2025-03-05",
        *("## cedar · 2025-03-06 · on a.py line 7", "````diff\n@@\n-a\n+```\n````", "Why?"),
        *("### alder · 2025-03-09", "Because.", "## birch · 2025-03-07", "Thanks."),
        "## dell · 2025-03-08 · review: approved",
    ]


@pytest.mark.parametrize("fragment", ["", "#readme"])
async def test_a_repository_is_its_facts_and_readme(sim, fragment):
    reply = await fetch(sim, apis.github(), f"https://github.com/o/r{fragment}")
    assert "tool · 1,200 stars · Files on main" in reply["content"]
    assert reply["content"].endswith("# Tool\n\nSee [the guide](docs/a.md).\n\n## Use")
    assert "warnings" not in reply


async def test_a_repository_may_have_no_readme(sim):
    routes = apis.github()
    del routes["/repos/o/r/readme"]
    reply = await fetch(sim, routes, "https://github.com/o/r")
    assert reply["content"].endswith("It has no README.") and "warnings" not in reply


async def test_a_folder_on_a_branch_with_a_slash(sim):
    serve(sim, apis.github())
    async with sim.running(**api_settings()):
        reply = await sim.fetch("https://github.com/o/r/tree/release/2/src")
        links = await sim.fetch(evidence_id=reply["evidence_id"], view="links")
    assert reply["content"].startswith("# o/r/src at release/2\n\n- sub dir/\n- README.md (51 b")
    assert "# Tool" in reply["content"]
    assert asked(sim)[1] == "/repos/o/r/contents/src?ref=release/2"
    assert "https://github.com/o/r/tree/release/2/src/sub%20dir" in links["content"]
    assert "http://github.com/o/r/blob/main/docs/a.md" in links["content"]


async def test_a_gist_has_whole_files_and_comments(sim):
    reply = await fetch(sim, apis.github(), "https://gist.github.com/alder/42")
    assert reply["content"].split("\n\n")[2:] == [
        *("## a.py", "````python\n# <!-- a -->\nx = '```'\n````"),
        *("## b.txt", "```\nall of it\n```", "## birch · 2025-03-06", "Neat."),
    ]


async def test_hacker_news_keeps_who_answers_whom(sim):
    reply = await fetch(sim, apis.hackernews(), "https://news.ycombinator.com/item?id=1")
    assert [line.replace(" · 2025-03-05", "") for line in headings(reply)] == [
        *("# A tool", "## alder · score 104", "## birch", "### cedar"),
        *("### dell · reply to cedar", "## elm"),
    ]
    assert "https://tool.example/" in reply["content"] and "One\n\nTwo" in reply["content"]


async def test_a_hacker_news_comment_links_to_its_story(sim):
    reply = await fetch(sim, apis.hackernews(), "https://news.ycombinator.com/item?id=2")
    assert reply["title"] == "Comment by birch" and "The whole thread" in reply["content"]


@pytest.mark.parametrize("folder", ["", "/forum"])
async def test_discourse_is_read_past_its_first_twenty_posts(sim, folder):
    url = f"http://forum.example{folder}/t/export/7"
    reply = await fetch(sim, apis.discourse(45, folder), url, "forum.example")
    assert headings(reply)[2:4] == [
        "## user2 · 2025-03-05 · score 6 · accepted",
        "## user3 · 2025-03-05 · reply to user2",
    ]
    assert reply["content"].endswith("Post 45.") and len(headings(reply)) == 46
    assert reply["via"] == "discourse" and "warnings" not in reply


async def test_a_very_long_topic_goes_on_at_its_next_page(sim):
    serve(sim, apis.discourse(390), "forum.example")
    async with sim.running(**api_settings()):
        first = await sim.fetch("http://forum.example/t/export/7", max_chars=80000)
        second = await sim.fetch(first["next_page"], max_chars=80000)
    assert first["content"].endswith("Post 390.") and first["content_quality"] == "partial"
    assert "240 of the 390 posts" in first["warnings"][0] and "#post_220" in first["warnings"][0]
    assert [line.split()[1] for line in headings(second)[1:3]] == ["user1", "user221"]
    assert second["content"].endswith("Post 390.") and "next_page" not in second


async def test_a_page_that_only_looks_like_a_topic_is_left_alone(sim):
    routes = apis.discourse() | {"/t/export/7": Response(apis.FORUM_PAGE.replace("Disc", "Conc"))}
    reply = await fetch(sim, routes, "http://forum.example/t/export/7", "forum.example")
    assert "via" not in reply and asked(sim, "forum.example") == ["/t/export/7"]


async def test_pubmed(sim):
    reply = await fetch(sim, apis.feeds(), "https://pubmed.ncbi.nlm.nih.gov/123/")
    title, facts, *abstract = reply["content"].split("\n\n")
    assert title == "# The TERT gene." and reply["published"] == "2017-06"
    assert facts == (
        "Retracted in: Gut 2019 · Authors: Ying Bao · In: Gut, 2017-06 · PMID: 123 · DOI: 10.1/own"
    )
    assert abstract == ["## RESULTS", "It was r^2<0.25."]


GOOGLE = "https://docs.google.com"


@pytest.mark.parametrize(
    ("url", "target"),
    [
        ("https://github.com/o/r/blob/fix/1/a%20b.html?plain=1", "/o/r/fix/1/a%20b.html"),
        ("https://gitlab.com/a/b/c/-/blob/main/x.py?ref_type=heads", "/a/b/c/-/raw/main/x.py"),
        ("http://api.example/a/b/-/blob/main/x.py", "/a/b/-/raw/main/x.py"),
        (f"{GOOGLE}/document/d/abc/edit", "/document/d/abc/export?format=md"),
        (f"{GOOGLE}/document/d/abc/edit?tab=t.0", "/document/d/abc/export?format=md"),
        (f"{GOOGLE}/document/d/abc/edit?tab=t.x1", "/document/d/abc/export?format=md&tab=t.x1"),
        (f"{GOOGLE}/presentation/d/abc/edit", "/presentation/d/abc/export/txt"),
        (f"{GOOGLE}/spreadsheets/d/abc/edit?gid=3", "/spreadsheets/d/abc/export?format=csv&gid=3"),
    ],
)
async def test_a_rewrite_reads_the_plain_file(sim, url, target):
    source = "<html><body>\n<!-- kept -->\n</body></html>"
    routes = {target.partition("?")[0]: Response(source, content_type="text/plain")}
    reply = await fetch(sim, routes, url)
    assert asked(sim) == [target]
    assert (reply["content"], reply["final_url"]) == (source, url) and reply["via"]


async def test_each_sheet_is_cached_apart(sim):
    def sheet(query):
        return Response(f"sheet,n\n{query['gid'][0]},1", content_type="text/csv")

    serve(sim, {"/spreadsheets/d/abc/export": sheet})
    async with sim.running(**api_settings()):
        for gid in "121":
            reply = await sim.fetch(f"{GOOGLE}/spreadsheets/d/abc/edit?gid=0#gid={gid}")
            assert reply["content"] == f"sheet,n\n{gid},1" and len(reply["warnings"]) == 1
    assert len(asked(sim)) == 2


async def test_a_sign_in_form_is_not_taken_for_the_document(sim):
    routes = {"/document/d/abc/export": Response("<html><body>Sign in</body></html>")}
    reply = await fetch(sim, routes, "http://docs.google.com/document/d/abc/edit")
    assert "sign-in page" in reply["error"]["message"]


async def test_a_google_document_is_markdown_from_another_host(sim):
    sim.hosts["files.example"] = Response("# Plan\n\nShip it.", content_type="text/x-markdown")
    moved = Response(status=307, headers={"Location": "http://files.example/1"})
    url = f"{GOOGLE}/document/d/abc/edit"
    reply = await fetch(sim, {"/document/d/abc/export": moved}, url)
    assert (reply["title"], reply["document_kind"], reply["final_url"]) == ("Plan", "markdown", url)


async def test_a_topic_too_large_to_list_its_posts_still_goes_on(sim):
    routes = serve(sim, apis.discourse(400), "forum.example")
    routes["/t/7.json"]["posts_count"] = 400
    del routes["/t/7.json"]["post_stream"]["stream"]
    async with sim.running(**api_settings()):
        reply = await sim.fetch("http://forum.example/t/export/7/201")
    assert "157 of the 400 posts" in reply["warnings"][0] and reply["next_page"].endswith("/7/351")


async def test_a_post_is_never_silently_empty(sim):
    routes = apis.hackernews()
    first, _, last = routes["/api/v1/items/1"]["children"]
    first["text"], last["text"] = "<img src='/a.png'>", "<div>" * 100_000 + "Deep."
    reply = await fetch(sim, routes, "https://news.ycombinator.com/item?id=1")
    assert "[A picture or video" in reply["content"] and "reply to cedar" in reply["content"]
    assert reply["content"].endswith("[This part could not be read.]")
    assert reply["content_quality"] == "partial"


async def test_a_files_name_cannot_pass_for_a_comment(sim):
    gist = {"files": {"a": {"filename": "root · 2025-01-01 · member", "content": "x"}}}
    reply = await fetch(sim, {"/gists/42": gist}, "https://gist.github.com/42")
    assert headings(reply)[1] == "## root 2025-01-01 member"


@pytest.mark.parametrize(
    ("value", "number"), [(7, 7), (7.0, 7), ("-7", -7), (7.5, None), (True, None), (10**30, None)]
)
def test_numbers_as_an_api_may_spell_them(value, number):
    assert Json(value).number == number


async def test_a_pull_requests_files_are_its_diff_and_the_comments_on_it(sim):
    url = "https://github.com/o/r/pull/2/files"
    serve(sim, apis.github())
    async with sim.running(**api_settings()):
        reply = await sim.fetch(url)
        file = await sim.fetch(f"{url}#diff-{sha256(b'big.lock').hexdigest()}")
        comment = await sim.fetch(f"{url}#r21")
    assert reply["content"].split("\n\n")[2:8] == [
        *("## a.py", "renamed from b.py, +1 -1", "````diff\n@@ -1 +1 @@\n-<!-- a -->\n+```\n````"),
        *("## big.lock", "added, +9000 -0, no diff shown"),
        "## cedar · 2025-03-06 · on a.py line 7",
    ]
    assert reply["author"] == "alder" and "large file" in reply["warnings"][0]
    assert file["content"].startswith("## big.lock") and "Because." in comment["content"]


async def test_a_thread_without_the_posts_that_it_counts_is_partial(sim):
    routes = apis.github() | apis.stackexchange()
    del routes["/repos/o/r/issues/1/comments"], routes["/2.3/questions/7/answers"]
    for url in ("github.com/o/r/issues/1", "stackoverflow.com/q/7"):
        assert (await fetch(sim, routes, url))["content_quality"] == "partial"


async def test_a_title_cannot_forge_a_link(sim):
    routes = apis.github()
    routes["/repos/o/r/issues/1"]["title"] = "List<T> [docs](http://a.example)"
    reply = await fetch(sim, routes, "github.com/o/r/issues/1")
    assert headings(reply)[0] == r"# List<T> [docs]\(http://a.example)"


def test_each_api_has_its_setting():
    for name, api in APIS.items():
        setting = f"WEB_MCP_{name.upper()}_API_URL"
        assert load_settings({setting: "http://a.example"}).sites.base_urls[name]
        if api.token_setting:
            assert load_settings({api.token_setting: "secret"}).sites.secret_of(name) == "secret"
