"""Small pages for the tests, and ways to read them."""

from odysseus_web_mcp.extract.html.page import read_html

URL = "https://example.com/docs/page"

SENTENCES = [
    "The harbour authority measured the tide at six stations through the whole of last winter.",
    "Its engineers found that the old sea wall had settled by four centimetres since the survey.",
    "Repairs will begin in spring, when the ferries can be moved to the eastern quay for a time.",
    "Fishing crews have asked for a second crane, since the first is often booked days ahead.",
    "The council will vote on the budget next month, after a public meeting at the town hall.",
    "Nobody expects the work to be finished before the herring season opens again in the autumn.",
]
PARAGRAPHS = [f"{first} {SENTENCES[index - 2]}" for index, first in enumerate(SENTENCES)]
PROSE = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)

SECTIONS = ["Home", "News", "Sport", "Weather", "Culture", "Travel", "Contact"]
MENU = "".join(f'<li><a href="/{name.lower()}">{name}</a></li>' for name in SECTIONS)
NAV = f"<nav><ul>{MENU}</ul></nav>"
FOOTER = '<footer><p>© Harbour Post. All rights reserved.</p><a href="/legal">Privacy</a></footer>'


def read(body, head=""):
    return read_html(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>", URL)


def whole(document):
    return document.full or document.main


def markdown(body, head=""):
    return whole(read(body, head)).content


def templated(content):
    """A page as a content management system makes it: many wrappers, and much around the text."""
    teasers = "".join(
        f'<div class="card card--{kind}"><h3 class="card__title"><a href="/story/{kind}">'
        f"Ten things that you never knew about {kind}</a></h3>"
        f'<p class="card__excerpt">A short teaser on {kind} that hopes for your click…</p></div>'
        for kind in ("gulls", "lighthouses", "knots", "charts")
    )
    return f"""
    <div id="page" class="site"><div class="cookie-notice"><p class="cookie-notice__text">We use
    cookies to improve your experience. By browsing on you agree to our cookie policy.</p>
    <button>Accept</button></div>
    <header class="site-header"><div class="brand"><a href="/">Harbour Post</a></div>{NAV}</header>
    <div class="container"><div class="row"><div class="col-8"><div class="inner">{content}</div>
    <div class="share-bar"><a href="/s/1">Share on Facebook</a> <a href="/s/2">Tweet</a></div>
    <section class="related"><h2>Related stories</h2><div class="grid">{teasers}</div></section>
    </div><div class="col-4 sidebar"><div class="widget newsletter"><h3>Newsletter</h3>
    <p class="blurb">Sign up to get the best of the harbour in your inbox every morning.</p></div>
    <div class="widget archive"><ul class="links">{MENU}</ul></div></div></div></div>
    <div class="site-bottom">{FOOTER}</div></div>"""
