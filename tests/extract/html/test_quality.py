import json

import pytest

from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.messages.documents import Quality
from tests.extract.html.pages import FOOTER, NAV, PARAGRAPHS, PROSE, URL, read

APP = '<script src="/assets/index-4f2a.js"></script>'
PLEA = "<noscript>You need to enable JavaScript to run this app.</noscript>"
ANALYTICS = '<script async src="https://www.googletagmanager.com/gtag/js"></script>'

SHELLS = {
    "react": f'{PLEA}<div id="root"></div>{APP}',
    "vue": f'<div id="app"></div>{APP}',
    "vue_template": f'<div id="app"><h1>{{{{ title }}}}</h1><p>{{{{ text }}}}</p></div>{APP}',
    "angular": f"<app-root></app-root>{APP}",
    "next": f'{NAV}<div id="__next"><div class="spinner"></div></div>{FOOTER}{APP}',
    "svelte": '<div style="display: contents"><script>import("/_app/start.js")</script></div>',
    "loading": f"{NAV}<main><h1>Orders</h1><p>Loading…</p></main>{FOOTER}{APP}",
    "loading_in_japanese": f"<p>読み込み中...</p>{APP}",
    "vacant_main": f"{NAV}<main></main>{FOOTER}{APP}",
    "heading_and_slot": f'<h1>Prices</h1><div id="out"></div>{APP}',
    "asks": f"<p>This site requires JavaScript.</p>{APP}",
    "bare": "<script>document.body.append('hello')</script>",
    "app_that_also_counts_visits": '<div id="root"></div><script>dataLayer = []; mount()</script>',
}


@pytest.mark.parametrize("body", SHELLS.values(), ids=SHELLS)
def test_a_shell_needs_rendering_and_leaves_the_warning_to_the_caller(body):
    document = read(body, "<title>App</title>")
    assert (document.quality, document.warnings) == (Quality.NEEDS_RENDER, ())


SHORT_PAGES = {
    "notice": f"<h1>Closed today</h1><p>We open again on Monday.</p>{ANALYTICS}",
    "own_script": f"{NAV}<main><p>Version 2.1 is out.</p></main>{FOOTER}{APP}",
    "rendered_app": f'{PLEA}<div id="root"><p>3 orders</p></div>{APP}',
    "rendered_heading": f'<div id="app"><h1>Hello</h1></div><div id="modal"></div>{APP}',
    "about_loading": f"<h1>Loading a kiln</h1><p>Leave a finger's width between pots.</p>{APP}",
    "about_scripts": f"<p>The calculator on the next page requires JavaScript.</p>{PROSE}{APP}",
    "about_bot_checks": f"<h1>Why sites ask you to verify you are human</h1>{PROSE}",
    "login_box": f'<aside><input type="password"></aside><p>{PARAGRAPHS[0]}</p>',
    "cookie_banner": '<p>Open 9 to 5.</p><div class="cookie">We use cookies. Accept?</div>',
    "contact_form": '<p>Write to us.</p><textarea></textarea><div class="g-recaptcha"></div>',
    "index": f'<h1>Files</h1><ul><li><a href="a">a.txt</a><li><a href="b">b.txt</a></ul>{APP}',
}


@pytest.mark.parametrize("body", SHORT_PAGES.values(), ids=SHORT_PAGES)
def test_a_short_complete_page_raises_no_alarm(body):
    assert read(body).quality in (Quality.GOOD, Quality.THIN)


@pytest.mark.parametrize(
    ("title", "body", "wall"),
    [
        (
            "Just a moment...",
            f"<noscript>Enable JavaScript and cookies to continue</noscript>{APP}",
            "bot check",
        ),
        ("shop", "<h1>Please verify you are a human</h1>", "bot check"),
        ("Access Denied", "<h1>Access Denied</h1><p>Reference #18.2d</p>", "bot check"),
        ("確認", '<form><div class="h-captcha"></div></form>', "bot check"),
        ("Post", f"{NAV}<h1>Tides</h1><p>Sign in to continue reading.</p>", "login"),
        ("Anmelden", '<form><label>Passwort</label><input type="password"></form>', "login"),
        (
            "Sign in",
            f'<form><input name="u"><input type="password"><input type="submit"></form>{APP}',
            "login",
        ),
        (
            "Before you continue",
            "<h1>Before you continue</h1><p>We use cookies and data to run "
            "our services.</p><button>Accept all</button><button>Reject all</button>",
            "consent",
        ),
    ],
)
def test_a_wall_is_named(title, body, wall):
    document = read(body, f"<title>{title}</title>")
    assert document.quality is Quality.BLOCKED
    assert wall in document.warnings[0]


@pytest.mark.parametrize(
    "source", ["", " ", "<p> </p>", "<img src=a.png>", ANALYTICS, "<frameset>"]
)
def test_an_empty_page_says_what_to_try(source):
    document = read_html(source, URL)
    assert (document.quality, document.main.content) == (Quality.EMPTY, "")
    assert "view: raw" in document.warnings[0]


def linked(item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def test_an_article_in_json_ld_spares_the_browser():
    article = {"@type": "NewsArticle", "articleBody": "\n".join(PARAGRAPHS)}
    document = read(f'{NAV}<div id="root"></div>{APP}', linked(article))
    assert document.quality is Quality.GOOD
    assert document.main.content == "\n\n".join(PARAGRAPHS)
    assert document.full.content.endswith(document.main.content)


def test_json_ld_does_not_repeat_what_shows():
    article = {"@type": "Article", "articleBody": " ".join(PARAGRAPHS)}
    assert read(PROSE, linked(article)).main.content == "\n\n".join(PARAGRAPHS)


def test_a_product_that_only_json_ld_describes():
    offer = {"price": "24.50", "priceCurrency": "EUR"}
    product = {"@type": "Product", "description": "A kettle of blue enamel.", "offers": offer}
    content = read("<h1>Kettle</h1>", linked(product)).main.content
    assert content == "# Kettle\n\nPrice: 24.50 EUR.\n\nA kettle of blue enamel."


def test_a_consent_wall_in_german_is_blocked():
    document = read(
        "<h1>Wir brauchen Ihre Zustimmung</h1><p>Wir und unsere Partner verwenden Cookies.</p>"
        "<button>Alle akzeptieren</button>"
    )
    assert document.quality is Quality.BLOCKED


@pytest.mark.parametrize(
    ("script", "is_shell"),
    [
        ('window.location.href = "/next"', True),
        ('setTimeout(function () { location.replace("/next") }, 100)', True),
        ('function leave() { location.href = "/next" }', False),
    ],
)
def test_a_page_that_only_redirects_by_script_needs_the_browser(script, is_shell):
    source = f"<p>You are being sent on.</p><script>{script}</script>"
    assert (read_html(source, "https://a.example/").quality == "needs_render") is is_shell
