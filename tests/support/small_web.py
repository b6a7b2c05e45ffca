"""A small made-up web with its own search engine, for the live runner's rehearsal and the demos."""

import re
from functools import partial

from tests.support import fake_providers
from tests.support.pages import article, paragraph
from tests.support.pdfs import make_pdf


def _page(title, *facts):
    sections = "".join(
        f"<h2>{heading}</h2><p>{fact}</p>" + "".join(f"<p>{paragraph(n)}</p>" for n in range(40))
        for heading, fact in facts
    )
    return article(title, 40, sections), "text/html; charset=utf-8"


# path: (title, snippet, (body, content type))
DOCUMENTS = {
    "/lighthouse": (
        "Gull Rock lighthouse",
        "The history and height of the Gull Rock lighthouse.",
        _page(
            "Gull Rock lighthouse",
            ("The tower", "The lighthouse tower is 41 metres tall, and was first lit in 1872."),
            ("Visiting", "The tower opens to visitors on Saturdays, from May to September."),
        ),
    ),
    "/ferry": (
        "Ferry timetable",
        "When the ferry leaves for the Gull Rock lighthouse.",
        _page("Ferry timetable", ("Sailings", "The last ferry leaves the harbour at 18:40.")),
    ),
    "/tides.pdf": (
        "Tide tables",
        "Spring and neap tide tables for the harbour.",
        (make_pdf(["Tide tables", "The highest spring tide is 5.2 metres."]), "application/pdf"),
    ),
    "/knots.md": (
        "Sailing knots",
        "How to tie a bowline and other sailing knots.",
        ("# Sailing knots\n\nA bowline makes a fixed loop.\n", "text/markdown"),
    ),
    "/weather.json": (
        "Harbour weather",
        "Wind and weather at the harbour.",
        ('{"wind": "west", "knots": 12}', "application/json"),
    ),
    "/toudai": (
        "灯台の歴史",
        "灯台の歴史と高さ。",
        (
            "<title>灯台の歴史</title><p>この灯台は明治五年に建てられました。</p>".encode("cp932"),
            "text/html",
        ),
    ),
}


def _search(site, request, provider="searxng"):
    query = fake_providers.query_in(request.path, request.seen.body)
    words = set(re.findall(r"\w{2,}", query.lower()))
    results = [
        {"url": site.url + path, "title": title, "content": snippet}
        for path, (title, snippet, _) in DOCUMENTS.items()
    ]

    def score(result):
        return sum(word in result[part].lower() for word in words for part in ("title", "content"))

    found = sorted(filter(score, results), key=score, reverse=True)
    pages = [(result["title"], result["url"], result["content"]) for result in found]
    request.reply(*fake_providers.results(provider, pages))


def serve_small_web(site):
    """Returns the settings that point a server at it."""
    for path, (_, _, (body, content_type)) in DOCUMENTS.items():
        site.page(path, body, content_type)
    site.redirect("/old-ferry", "/ferry", 301)
    site.route("/search", lambda request: _search(site, request))
    for name, path in fake_providers.PATHS.items():
        site.route(f"/{name}{path}", partial(_search, site, provider=name))
    urls = {f"{name.upper()}_URL": f"{site.url}/{name}" for name in fake_providers.PATHS}
    return {"SEARXNG_URL": site.url, **urls}
