"""`view: site`."""

import gzip
import json
import re
import zlib

import pytest

from odysseus_web_mcp.excerpts.site.editions import same_language, same_version
from tests.support.world import Response

SITE = "http://site.example"
PAGE = "/en/2.0/guide/start.html"
ROOT = SITE + "/en/2.0/"
SPHINX_PAGE = '<script src="../_static/doctools.js"></script>'
SPHINX = {
    "docnames": ["guide/start", "net"],
    "titles": ["Start", "Networking"],
    "terms": {"instal": 0, "retri": [1], "connect": [0, 1]},
    "titleterms": {"network": 1},
    "alltitles": {"Retries": [[1, "retries"]], "Networking": [[1, None]]},
    "objects": {"acme": [[1, 0, 1, "", "open_pool"]]},
}
OLD_SPHINX = (
    'Search.setIndex({filenames:["guide/start","net"],titles:["Start, a:b","Networking"],'
    'objects:{acme:{open_pool:[1,0,1,""]}},terms:{instal:0,retri:[1],"for":1}})'
)
INVENTORY = b"# Sphinx inventory version 2\n# Project\n# Version\n# zlib\n" + zlib.compress(
    b"acme.open_pool py:function 1 net.html#$ -\nnet std:doc -1 net.html Retries\n"
)
MKDOCS = {"docs": [{"location": "net.html#r", "title": "Net", "text": "<p>It retries.</p>"}]}
BOOK = json.dumps(
    {
        "doc_urls": ["net.html#r"],
        "index": {"documentStore": {"docs": {"0": {"title": "Net", "body": 'It\'s "retried"'}}}},
    }
)
QUOTED_BOOK = BOOK.replace("\\", "\\\\").replace("'", "\\'")
BOOK_PAGE = '<script>const path_to_root = "../";</script>'
OTHERS = ["/en/1.0/retries.html", "/fr/2.0/retries.html"]
SITEMAP = "<urlset>" + "".join(
    f"<url><loc>{SITE}{path}</loc></url>" for path in [*OTHERS, "/en/2.0/net.html?retry"]
).replace("net.html?retry", "retrying/net.html")


def serve(sim, head, files, headers=None):
    page = f"<html><head>{head}</head><body><main><h1>Start</h1><p>{'Install it. ' * 40}</p>"
    page += '<p><a href="../help.html">Getting help</a></p></main></body></html>'
    files = {PAGE: page} | {
        path if path.startswith("/") else "/en/2.0/" + path: body for path, body in files.items()
    }

    def answer(seen):
        body = files.get(seen.target)
        if isinstance(body, Response):
            return body
        if body is None:
            return Response("No such page", 404)
        if seen.headers.get("if-none-match"):
            return Response(status=304, headers=headers)
        return Response(body, headers=headers or {})

    sim.hosts["site.example"] = answer


def urls(reply):
    return re.findall(r"^- \[.*\]\((.*)\)$", reply["content"], re.MULTILINE)


def ask(sim, focus="retrying", page=PAGE):
    return sim.fetch(SITE + page, view="site", focus=focus)


@pytest.mark.parametrize(
    ("via", "head", "files", "best"),
    [
        (
            "sphinx",
            SPHINX_PAGE,
            {"searchindex.js": f"Search.setIndex({json.dumps(SPHINX)})"},
            "net.html#retries",
        ),
        ("sphinx", SPHINX_PAGE, {"searchindex.js": OLD_SPHINX}, "net.html"),
        ("sphinx", "", {"searchindex.js": OLD_SPHINX}, "net.html"),
        (
            "sphinx",
            SPHINX_PAGE + '<link rel="search" href="../search/">',
            {"searchindex.js": OLD_SPHINX},
            "net/",
        ),
        (
            "objects.inv",
            SPHINX_PAGE,
            {"searchindex.js": "Search.setIndex({a", "objects.inv": INVENTORY},
            "net.html",
        ),
        (
            "mkdocs",
            '<script>var base_url = "..";</script>',
            {"search/search_index.json": json.dumps(MKDOCS)},
            "net.html#r",
        ),
        (
            "mdbook",
            BOOK_PAGE,
            {"searchindex.js": f"Object.assign(window.search, {BOOK});"},
            "net.html#r",
        ),
        (
            "mdbook",
            BOOK_PAGE,
            {"searchindex.js": f"window.search = JSON.parse('{QUOTED_BOOK}');"},
            "net.html#r",
        ),
        (
            "llms.txt",
            "",
            {"/llms.txt": f"# A\n- [Old]({OTHERS[0]})\n- [Net]({ROOT}net.md): retries"},
            "net.md",
        ),
        (
            "sitemap",
            "",
            {"/sitemap.xml": SITEMAP, "llms.txt": "<html>Home</html>"},
            "retrying/net.html",
        ),
        (
            "sitemap",
            "",
            {
                "/sitemap.xml": "<sitemapindex><loc>/a.gz</loc>",
                "/a.gz": gzip.compress(SITEMAP.encode()),
            },
            "retrying/net.html",
        ),
    ],
)
async def test_each_kind_of_index_answers_within_the_edition(sim, via, head, files, best):
    serve(sim, head, files)
    async with sim.running():
        reply = await ask(sim)
        requests = len(sim.network.requests)
        again = await ask(sim, "retry")
        stored = await sim.fetch(evidence_id=reply["evidence_id"])
    assert (reply["via"], urls(reply), urls(again)) == (via, [ROOT + best], [ROOT + best])
    assert len(sim.network.requests) == requests <= 6
    assert (stored["content"], stored["final_url"]) == (reply["content"], reply["final_url"])


@pytest.mark.parametrize("focus", ["acme.open_pool", "open_pool", "install open_pool()"])
async def test_an_identifier_gives_its_anchor_first(sim, focus):
    serve(sim, SPHINX_PAGE, {"searchindex.js": f"Search.setIndex({json.dumps(SPHINX)})"})
    async with sim.running():
        assert urls(await ask(sim, focus))[0] == ROOT + "net.html#acme.open_pool"


async def test_an_expired_index_is_revalidated_and_absent_ones_are_not_asked_for(sim):
    serve(sim, "", {"/sitemap.xml": SITEMAP}, {"ETag": '"a"', "Cache-Control": "no-cache"})
    async with sim.running():
        await ask(sim)
        sim.network.requests.clear()
        reply = await ask(sim)
    assert [seen.target for seen in sim.network.requests] == [PAGE, "/sitemap.xml"]
    assert reply["cache"] == "revalidated" and urls(reply)


@pytest.mark.parametrize("folder", ["/", "/docs/html/"])
async def test_a_home_page_leads_on_to_the_index_of_terms(sim, folder):
    files = {
        folder + "a.html": '<p>Some words.</p><a href="home.html">Home</a>',
        folder + "home.html": '<a href="terms.html">Index</a>',
        folder + "terms.html": '<dl><dt>work_mem, <a href="ram.html#w">Memory</a></dt></dl>',
    }
    serve(sim, "", files)
    async with sim.running():
        reply = await ask(sim, "work_mem", folder + "a.html")
    assert urls(reply) == [SITE + folder + "ram.html#w"] and len(sim.network.requests) <= 6


async def test_a_term_of_a_books_index_comes_first_under_its_own_title(sim):
    terms = (
        '<dt><a href="work.html">Work and mem</a></dt><dt><a href="ram.html#d">Disk</a></dt>'
        '<dt>work_mem configuration parameter, <a href="ram.html#w">Memory</a></dt>'
    )
    serve(sim, "", {"/a.html": f"<dl>{terms}</dl>"})
    async with sim.running():
        reply = await ask(sim, "work_mem", "/a.html")
    assert reply["content"].startswith(f"- [work_mem]({SITE}/ram.html#w)")


async def test_a_page_is_found_by_the_query_of_its_address(sim):
    serve(sim, "", {"/sitemap.xml": f"<urlset><loc>{ROOT}index.php?title=Backups</loc>"})
    async with sim.running():
        assert urls(await ask(sim, "backup")) == [ROOT + "index.php?title=Backups"]


async def test_an_index_of_another_part_of_the_site_does_not_end_the_search(sim):
    files = {
        "/docs/a.html": '<p>Some words.</p><a href="b.html">Next</a>',
        "/llms.txt": "- [Retry our offers](/shop/offers)",
        "/sitemap.xml": "<urlset><loc>/shop/retry</loc>",
        "/docs/sitemap.xml": "<urlset><loc>/docs/retrying.html</loc>",
    }
    serve(sim, "", files)
    async with sim.running():
        assert urls(await ask(sim, page="/docs/a.html")) == [SITE + "/docs/retrying.html"]


async def test_an_index_beyond_the_sixth_request_is_named(sim):
    files = {"a.html": '<a href="home.html">Home</a>', "home.html": '<a href="z.html">Index</a>'}
    moved = Response(status=302, headers={"Location": "/en/2.0/a.html"})
    serve(sim, "", files | {"old.html": moved})
    async with sim.running():
        reply = await ask(sim, "work_mem", "/en/2.0/old.html")
    assert reply["warnings"][0].endswith(ROOT + "z.html") and len(sim.network.requests) == 6


async def test_redirects_count_as_requests_and_the_links_remain(sim):
    loop = Response(status=302, headers={"Location": "/llms.txt"})
    serve(sim, "", {"/llms.txt": loop})
    async with sim.running():
        reply = await ask(sim, "help")
    assert len(sim.network.requests) == 6
    assert (reply["via"], urls(reply)) == ("links", [ROOT + "help.html"])


async def test_an_index_that_redirects_to_a_private_address_is_refused(sim):
    away = Response(status=302, headers={"Location": "http://127.0.0.2/searchindex.js"})
    serve(sim, SPHINX_PAGE, {"searchindex.js": away})
    async with sim.running():
        reply = await ask(sim, "help")
    assert "127.0.0.2" not in [address for address, _ in sim.network.dialled]
    assert "searchindex.js was not used" in reply["warnings"][0] and reply["via"] == "links"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
async def test_an_index_over_the_limit_is_named(sim, pack):
    serve(sim, "", {"sitemap.xml": pack(b" " * (21 << 20))})
    async with sim.running():
        reply = await ask(sim, "help")
    assert "20 MB" in reply["warnings"][0] and urls(reply) == [ROOT + "help.html"]


async def test_a_slow_index_leaves_the_links(sim):
    serve(sim, SPHINX_PAGE, {"searchindex.js": Response(after=1000)})
    async with sim.running():
        assert urls(await ask(sim, "help")) == [ROOT + "help.html"]


async def test_it_is_suggested_and_works_from_a_page_that_is_gone(sim):
    serve(sim, "", {"/en/2.0/": "<p>Welcome</p>", "llms.txt": "- [Retries](net.md)"})
    async with sim.running():
        gone = await sim.fetch(ROOT + "old.html")
        unmatched = await sim.fetch(SITE + PAGE, focus="zebra")
        reply = await ask(sim, page="/en/2.0/old.html")
        no_focus = await ask(sim, "")
    assert 'view "site"' in gone["error"]["message"]
    assert 'View "site"' in unmatched["warnings"][0]
    assert urls(reply) == [ROOT + "net.md"]
    assert no_focus["error"]["code"] == "invalid_argument"


@pytest.mark.parametrize(
    ("page", "kept", "dropped"),
    [
        ("/", ["/docs/a", "/blog/2020/11/b"], ["/docs/2.x/a", "/docs/next/a", "/fr/docs/a"]),
        ("/", ["/about", "/en/3.10/a"], ["/en/3.9/a", "/de/3.10/a"]),
        ("/docs/2.x/b", ["/docs/2.x/a"], ["/docs/a", "/docs/3.x/a"]),
        ("/pt-BR/", ["/pt-br/a"], ["/a", "/pt/a"]),
    ],
)
def test_other_editions_are_left_out(page, kept, dropped):
    assert same_version(same_language(kept + dropped, page), page) == set(kept)
