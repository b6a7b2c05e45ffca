"""The readers of forges, packages, documentation, papers and social sites."""

import re

import pytest

from odysseus_web_mcp.sites.registry import find_route
from tests.sites import more_apis
from tests.sites.apis import as_json, asked, headings, serve
from tests.sites.more_apis import CHANGED, sky_post, toot
from tests.sites.test_readers import fetch
from tests.sites.test_recordings import recorded
from tests.support.shared_data import needs_data
from tests.support.world import Response

OWN = "http://api.example"  # software on a host of its own
APPLE = "developer.apple.com"
SKY, THREAD = "bsky.app/profile/alder/post/b", "/xrpc/app.bsky.feed.getPostThread"
ARTICLE = Response(f"<html><body><p>{'An ordinary page. ' * 40}</p></body></html>")


def routes():
    return more_apis.everything() | more_apis.eutils(None)


@pytest.mark.parametrize(
    ("url", "via"),
    [
        ("drive.google.com/drive/folders/abc", None),
        ("drive.google.com/open?id=a%26b", None),
        ("www.dropbox.com/s/abc/a%20b.pdf", "dropbox"),
        ("www.dropbox.com/scl/fo/abc/def", None),
        ("firm.sharepoint.com/:f:/g/abc", None),
        ("huggingface.co/datasets/o/d/blob/main/a/b.csv", "huggingface"),
        ("huggingface.co/gpt2/blob/main/config.json", "huggingface"),
        ("huggingface.co/o/m", None),
        ("github.com/o/r/pull/2/commits/abcdef1", "github"),
        ("github.com/o/r/commit/abcdef1.patch", None),
        ("github.com/o/r/compare/main...fork:a/b", "github"),
        ("github.com/o/r/compare/a...b.diff", None),
        ("github.com/o/r/compare/a..b", None),
        ("github.com/o/r/releases/download/v1/a.zip", None),
        ("github.com/o/r/releases/latest/download/a.zip", None),
        ("github.com/o/r/releases?q=a", None),
        ("salsa.example/g/p/-/work_items/3", "gitlab"),
        ("gitlab.com/groups/g/-/work_items/3", None),
        ("codeberg.org/o/r/src/branch/main", None),
        ("index.example/crates/tool/versions", None),
        (f"{APPLE}/documentation/kit/a.md", None),
        (f"{APPLE}/design/resources", None),
        ("www.ncbi.nlm.nih.gov/pmc/articles/PMC9", "pubmed_central"),
        ("pmc.ncbi.nlm.nih.gov/articles/PMC9/pdf/a.pdf", None),
        ("bsky.app/profile/did:plc:abc/post/3k", "bluesky"),
        ("toots.example/@a@b.example/12", "mastodon"),
        ("toots.example/users/a/statuses/12", "mastodon"),
        ("blog.example/@a/my-story-12", None),
        ("mobile.twitter.com/a/status/20/photo/1", "x"),
        ("x.com/i/web/status/20", "x"),
        ("m.youtube.com/watch?t=1&v=a-b", "youtube"),
        ("www.youtube.com/shorts/abc", "youtube"),
        ("www.youtube.com/watch?list=abc", None),
    ],
)
def test_which_reader_takes_a_url(url, via):
    found = find_route(f"https://{url}")
    assert (found and found[0].via) == via


# The page, and a pattern that its content matches.
WHOLE = {
    "github.com/o/r/releases": "## v2/1 Autumn, 2025-03-05, pre-release.*Export.*## v1$",
    "github.com/o/r/releases/latest": r"Released: 2025-03-05.*Export.*a.zip \(9 bytes\)",
    "github.com/o/r/releases/tag/v2/1": "^# o/r v2/1 Autumn",
    "github.com/o/r/commit/abcdef1": r"By: Al, 2025-03-05.*It stopped.*\+new.*## birch",
    "github.com/o/r/compare/v1...v2": r"- abcdef1 Keep <b>alive \(Al, 2025-03-05\).*\+new",
    "gitlab.com/g/s/p/-/merge_requests/2": "!2: merged 2025-03-05 · From: fix.*It stops.*Note 2",
    "gitlab.com/g/s/p/-/issues/1": r"It stops.*\n## birch.*Note 1.*### birch.*Note 3.*Note 2.$",
    f"{OWN}/g/s/p/-/merge_requests/2/diffs": r"renamed from b.py, \+2 -1.*a.py line 4.*Note 3.$",
    "codeberg.org/o/r/issues/1": "#1: open.*## alder.*## birch · 2025-03-06\n\nSame.",
    f"{OWN}/o/r/pulls/2": "merged 2025-03-05.*review: approved.*on a.py line 4\n\nWhy",
    "codeberg.org/o/r/src/branch/main/a.py": "^x = 1$",
    f"{OWN}/project/tool/": "^# tool 2.0.*>=3.9.*- idna<4\n\n## Description.*#### Use.*- socks",
    f"{OWN}/project/tool/1.0/": "Yanked: broken.*GHSA-1; also: CVE-1; fixed in: 2.0",
    f"{OWN}/crates/tool": "^# tool 0.5.1.*MIT.*Run it.*- default: std",
    f"{OWN}/crates/tool/0.4.0": "^# tool 0.4.0.*Yanked.*no README",
    f"{APPLE}/documentation/kit/run(_:)/": (
        r"iOS 13.0.0\+, macOS 10.15.0\+ \(deprecated in 14.0.0\)\n\nRuns.*Call it once.$"
    ),
    f"{APPLE}/design/human-interface-guidelines/buttons": (
        r"iOS 13.0\+.*## Best practices\n\nSee Menus\n\n- Be brief.*\| 1 \| 2 \|.*```swift"
    ),
    "pmc.ncbi.nlm.nih.gov/articles/PMC9/": (
        r"Ying Bao · In: Gut, 2017-06.*## 1 Results.*10\^6.*### Dose.*\| A \| 5.*Li D. Cell. 2001"
    ),
    SKY: r"## elm.*the linked post\n\né https://a.example/long/path.*a kite.*reply to birch",
    f"{OWN}/@alder/2": r"## elm.*warning: wind\n\nhttps://a.example/long.*a kite.*reply to birch",
}
PARTIAL = {
    "x.com/alder/status/20": ("## Al (@alder) · 2025-03-05\n\nOne\ntwo", "without its thread"),
    "youtu.be/abc?t=4": ("# Flying kites\n\nVideo by Al", "no transcript"),
}


@pytest.mark.parametrize("url", WHOLE)
async def test_a_whole_page(sim, url):
    reply = await fetch(sim, routes(), url)
    assert re.search(WHOLE[url], reply["content"], re.DOTALL)
    assert reply["content_quality"] == "good" and "warnings" not in reply


@pytest.mark.parametrize("url", PARTIAL)
async def test_a_partial_page_says_what_it_lacks(sim, url):
    reply = await fetch(sim, routes(), url)
    ending, lacks = PARTIAL[url]
    assert reply["content"].endswith(ending) and reply["content_quality"] == "partial"
    assert lacks in reply["warnings"][0]


@pytest.mark.parametrize("path", ["/a/b/issues/1", "/@alder/2", "/a/b/src/tag/c/d"])
@pytest.mark.parametrize("answer", [Response(status=404), Response(status=403), ARTICLE])
async def test_other_software_with_the_same_path_is_read_as_a_page(sim, path, answer):
    sim.hosts["site.example"] = lambda seen: ARTICLE if seen.target == path else answer
    reply = await fetch(sim, {}, f"http://site.example{path}")
    assert "ordinary page" in reply["content"] and not {"warnings", "via"} & reply.keys()


async def test_a_package_page_that_can_be_read_is_not_replaced(sim):
    reply = await fetch(sim, routes() | {"/project/tool/": ARTICLE}, f"{OWN}/project/tool/")
    assert "via" not in reply and len(asked(sim)) == 1


@pytest.mark.parametrize("status", [200, 403])
async def test_a_package_behind_a_bot_check(sim, status):
    check = Response("<title>Client Challenge</title><script src=/a.js></script>", status)
    reply = await fetch(sim, routes() | {"/project/tool/": check}, f"{OWN}/project/tool/")
    assert reply["via"] == "python_package"


async def test_a_crates_readme_is_not_asked_for_as_json(sim):
    await fetch(sim, routes(), f"{OWN}/crates/tool")
    last = sim.network.requests[-1]
    assert last.target.endswith("/readme") and "json" not in last.headers["accept"]


async def test_a_crate_whose_readme_is_not_in_the_file_store_is_whole(sim):
    served = routes() | {"/api/v1/crates/tool/0.5.1/readme": Response("AccessDenied", 403)}
    reply = await fetch(sim, served, f"{OWN}/crates/tool")
    assert "no README" in reply["content"] and reply["content_quality"] == "good"


@pytest.mark.parametrize(
    ("setting", "path"), [("PYTHON_PACKAGE", "/project/tool/"), ("RUST_CRATE", "/crates/tool")]
)
async def test_a_package_reader_has_a_base_url_setting(sim, setting, path):
    serve(sim, routes())
    sim.hosts["index.example"] = Response(more_apis.SHELL)
    async with sim.running(SITE_READERS="true", **{f"{setting}_API_URL": OWN}):
        reply = await sim.fetch(f"http://index.example{path}")
    assert "Run it." in reply["content"] and asked(sim, "index.example") == [path]


async def test_a_package_is_read_from_its_own_origin(sim):
    serve(sim, routes(), "index.example")
    async with sim.running(SITE_READERS="true"):
        for path in ("/project/tool/", "/crates/tool"):
            assert "Run it." in (await sim.fetch(f"http://index.example{path}"))["content"]


@pytest.mark.parametrize(
    "refusal", [Response(status=404), Response(status=401), {"errors": [{"message": "No"}]}]
)
async def test_a_gitlab_that_keeps_its_comments_back_says_how_many(sim, refusal):
    reply = await fetch(sim, routes() | {"/api/graphql": refusal}, "gitlab.com/g/s/p/-/issues/1")
    assert reply["content"].endswith("It stops.") and reply["content_quality"] == "partial"
    assert reply["warnings"][0] == "This has 0 of the 3 comments."


@pytest.mark.parametrize("url", ["x.com/alder/status/21", f"{APPLE}/documentation/none"])
async def test_a_shell_does_not_hide_that_the_api_has_no_such_item(sim, url):
    sim.hosts[url.partition("/")[0]] = Response(more_apis.SHELL)
    reply = await fetch(sim, {}, f"http://{url}")
    assert "reader failed: it answered HTTP 404" in reply["warnings"][0]


async def test_older_releases_are_on_the_next_page(sim):
    releases = as_json([{"tag_name": "v9"}], Link='<http://api.example/x>; rel="next"')
    reply = await fetch(sim, {"/repos/o/r/releases": releases}, "github.com/o/r/releases?page=2")
    assert reply["next_page"].endswith("/o/r/releases?page=3") and "page=2" in asked(sim)[0]


async def test_a_large_commit_has_all_its_files(sim):
    def commit(query):
        numbers = range(300, 310) if query else range(300)
        files = [CHANGED | {"filename": f"{number}.py"} for number in numbers]
        return {"commit": {"message": "All"}, "files": files}

    reply = await fetch(
        sim, {"/repos/o/r/commits/abcdef1": commit}, "github.com/o/r/commit/abcdef1"
    )
    assert "310 files" in reply["content"] and len(asked(sim)) == 2


async def test_a_long_comparison_is_partial(sim):
    served = routes()
    served["/repos/o/r/compare/v1...v2"] |= {"total_commits": 400, "files": [CHANGED] * 300}
    reply = await fetch(sim, served, "github.com/o/r/compare/v1...v2")
    assert reply["content_quality"] == "partial"
    assert re.search("first 300 changed files.*1 of the 400 commits", str(reply["warnings"]))


async def test_an_articles_sections_are_one_step_below_its_title(sim):
    reply = await fetch(sim, routes(), "pmc.ncbi.nlm.nih.gov/articles/PMC9", view="outline")
    assert "\n  - 1 Results (#s1" in reply["content"]


async def test_a_closed_article_is_partial(sim):
    closed = Response(re.sub("(?s)<body>.*</back>", "", more_apis.JATS), content_type="text/xml")
    url = "pmc.ncbi.nlm.nih.gov/articles/PMC9"
    reply = await fetch(sim, {"/entrez/eutils/efetch.fcgi": closed}, url)
    assert reply["content"].endswith("It matters.") and reply["content_quality"] == "partial"
    assert "only the abstract" in reply["warnings"][0]


async def test_an_articles_formulas_citations_and_date(sim):
    tex = r"<tex-math>\usepackage{a}\begin{document}$$\alpha_1$$\end{document}</tex-math>"
    body = (
        f"<body><p>So <alternatives>{tex}<mml:math><mml:mi>z</mml:mi></mml:math>"
        "</alternatives> and "
        "<mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>.</p></body>"
        "<back><ref-list><ref><citation-alternatives><mixed-citation>Cell 1:<fpage>5</fpage>"
        '<pub-id pub-id-type="pmid">77</pub-id></mixed-citation><element-citation>Again'
        "</element-citation></citation-alternatives></ref></ref-list></back>"
    )
    front = more_apis.JATS.partition("<body>")[0].replace(
        "<abstract>",
        '<pub-date pub-type="pmc-release"><day>1</day><month>6</month><year>2018</year></pub-date>'
        "<abstract>",
    )
    article = Response(f"{front}{body}</article></pmc-articleset>", content_type="text/xml")
    url = "pmc.ncbi.nlm.nih.gov/articles/PMC9"
    reply = await fetch(sim, {"/entrez/eutils/efetch.fcgi": article}, url)
    assert r"So $\alpha_1$ and $x^{2}$." in reply["content"]
    assert reply["content"].endswith("Cell 1:5 pmid:77") and reply["published"] == "2017-06"


async def test_apples_objective_c_form_is_not_passed_off(sim):
    reply = await fetch(sim, routes(), f"{APPLE}/documentation/kit/run(_:)?language=objc")
    assert "not Objective-C" in reply["warnings"][0]


@pytest.mark.parametrize("view", ["main", "raw"])
async def test_bluesky_authors_who_want_signed_in_readers_are_left_out(sim, view):
    labels = [{"val": "!no-unauthenticated"}]
    shy = sky_post("c", "shy", "SECRET", sky_post("d", "cedar", "Wind."), labels=labels)
    quoted = {"record": {"author": shy["post"]["author"], "value": shy["post"]["record"]}}
    thread = sky_post("b", "alder", "Look.", shy, {"notFound": True}, embed=quoted)
    reply = await fetch(sim, {THREAD: {"thread": thread}}, SKY, view=view)
    assert "Wind." in reply["content"] and "deleted or blocked" in reply["content"]
    assert not re.search("SECRET|shy", str(reply))


async def test_replies_that_bluesky_counts_but_keeps_back(sim):
    reply = await fetch(sim, {THREAD: {"thread": sky_post("b", "a", "Hi", replyCount=4)}}, SKY)
    assert reply["content_quality"] == "partial" and "at least 4" in reply["warnings"][0]


async def test_mastodons_limits_are_told(sim):
    context = {"ancestors": [toot(1, "elm", "And", 999)]}
    context["descendants"] = [toot(number, "birch", "Yes", 2) for number in range(10, 70)]
    served = routes() | {"/api/v1/statuses/2/context": context}
    reply = await fetch(sim, served, "mastodon.social/@alder/2")
    assert len(headings(reply)) == 63 and reply["content_quality"] == "partial"
    assert re.search("start of the thread.*at most 60", str(reply["warnings"]))


@pytest.mark.parametrize(
    ("url", "path", "headers", "wait"),
    [
        (
            "mastodon.social/@a/2",
            "/api/v1/statuses/2",
            {"X-RateLimit-Reset": "2999-01-01T00:00:00.1Z"},
            r"\d{4,} minutes",
        ),
        (
            "huggingface.co/o/m/blob/a/b",
            "/o/m/resolve/a/b",
            {"RateLimit": '"resolvers";r=0;t=240'},
            "4 minutes",
        ),
    ],
)
async def test_a_stated_wait_is_read(sim, url, path, headers, wait):
    sim.hosts[url.partition("/")[0]] = ARTICLE
    reply = await fetch(sim, {path: Response(status=429, headers=headers)}, f"http://{url}")
    assert re.search(f"spent for {wait}", reply["warnings"][0])


RECORDED = {
    "codeberg.org/o/r/issues/244": "test Title ABC.*#244: open.*2025-12-16.*very random indeed",
    "gitlab.com/g/p/-/issues/1": "My first issue.*closed 2019-09-10 · 7 comments.*lbarcziova",
    "mastodon.social/@a/1": "## mastodonpy_test · 2026-08-01\n\nToot!$",
    SKY: r"test.marshal.dev · 2023-09-28\n\n\[Picture\].*test.marshal.dev wrote:.*> test$",
    f"{OWN}/project/tool/": "requests 2.18.4.*for Humans.*2017-08-15.*Apache 2.0.*- certifi",
    f"{OWN}/crates/tool": "^# foo_default_version 0.5.1\n\ndescription · 20 downloads",
}


@needs_data
@pytest.mark.parametrize("url", RECORDED)
async def test_a_recorded_page(sim, url):
    files = {
        "/api/v1/repos/o/r/issues/244": "forgejo/issue.json",
        "/api/v1/repos/o/r/issues/244/comments": "forgejo/comments.json",
        "/api/v4/projects/g%2Fp/issues/1": "gitlab/issue.json",
        "/api/v1/statuses/1": "mastodon/status.json",
        THREAD: "bluesky/thread.json",
        "/pypi/tool/json": "packages/python-release.json",
        "/api/v1/crates/tool": "packages/crate.json",
    }
    reply = await fetch(sim, routes() | {path: recorded(n) for path, n in files.items()}, url)
    assert re.search(RECORDED[url], reply["content"], re.DOTALL)
