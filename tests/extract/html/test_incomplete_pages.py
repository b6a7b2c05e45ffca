"""Pages that are not what was asked for, or only a part of it, and pages that only look so."""

import json

import pytest

from odysseus_web_mcp.messages.documents import Quality
from tests.extract.html.pages import FOOTER, NAV, PARAGRAPHS, PROSE, read, templated
from tests.support.cases import cases, name_of, run_case
from tests.support.world import Response

APP = '<script src="/assets/index-4f2a.js"></script>'
OPENING = f"<h1>Sea wall</h1><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p>"
WHOLE = f"<h1>Sea wall</h1>{PROSE * 2}"
FINE = (Quality.GOOD, Quality.THIN)

CASES = cases(
    *("paywall-teaser", "partly-scripted", "soft-404", "bot-check-de", "bot-check-zh"),
    *("guard-about-404", "guard-whole-article", "script-redirect"),
)


@pytest.mark.parametrize("case", CASES, ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def page(content, head=""):
    return read(f"{NAV}<main><article>{content}</article></main>{FOOTER}", head)


def paid(**more):
    item = {"@type": "NewsArticle", "isAccessibleForFree": "False", **more}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


TEASERS = {
    "stated": (OPENING, paid()),
    "stated_in_microdata": (f'{OPENING}<meta itemprop="isAccessibleForFree" content="False">', ""),
    "stated_in_rdfa": (f'{OPENING}<i property="s:isAccessibleForFree" content="false"></i>', ""),
    "stated_in_meta": (OPENING, '<meta property="article:content_tier" content="locked">'),
    "fewer_words_than_stated": (WHOLE, paid(wordCount=1500)),
    "trails_off": (f"{WHOLE}<p>{PARAGRAPHS[0]} But then…</p>", paid()),
    "one_paragraph": (f"<h1>Wall</h1><p>{PARAGRAPHS[0]}</p><p>Sign in to continue.</p>", ""),
    "notice": (f"{WHOLE}<div><h2>This post is for paid subscribers</h2></div>", ""),
    "korean": (f"{OPENING}<p>이 기사는 유료 회원 전용입니다.</p>", ""),
    "asks_subscribers": (f"{OPENING}<p>Already a subscriber? Log in</p>", ""),
    "french": (f"{OPENING}<p>La suite est réservée aux abonnés.</p>", ""),
    "box_in_finnish": (f'{OPENING}<div id="c-paywall"><a href="/t">Tilaa nyt</a></div>', ""),
}


@pytest.mark.parametrize(("content", "head"), TEASERS.values(), ids=TEASERS)
def test_a_teaser_is_partial_and_no_browser_would_help(content, head):
    document = page(content, head)
    assert (document.quality, document.needs_script) == (Quality.PARTIAL, False)
    assert "subscription" in document.warnings[0]
    assert PARAGRAPHS[0] in document.main.content


GAPS = {
    "no_rows": '<table><thead><tr><th>Port<th>Tide</thead><tbody id="t"></tbody></table>',
    "notice": '<div id="out">Wird geladen …</div>',
    "word_in_a_slot": '<div id="out">Loading</div>',
    "unbound": "<div ng-app><p>{{ tide.height }}</p></div>",
    "unbound_row": '<table id="app"><tr><th>A<th>B<tr><td>{{ r.a }}<td>{{ r.b }}</table>',
    "turkish": '<p class="loading-text">Yükleniyor…</p>',
    "chart": '<div id="c"></div><script>d3.csv("/d").then(draw(d3.select("#c")))</script>',
    "busy": '<section aria-busy="true"></section>',
    "skeleton": '<div class="Skeleton_row"></div>',
    "mount": '<div id="app"></div>',
    "named": '<ul id="x"></ul><script>fetch("/x").then(r => fill($("#x"), r))</script>',
    "plea": "<noscript>Please enable JavaScript to see the timetable.</noscript>",
}


@pytest.mark.parametrize("gap", GAPS.values(), ids=GAPS)
def test_an_introduction_to_what_a_script_writes_is_partial(gap):
    document = page(OPENING + gap + APP)
    assert (document.quality, document.needs_script) == (Quality.PARTIAL, True)
    assert "script" in document.warnings[0]


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("Harbour Post", "Oops! That page can’t be found."),
        ("Seite nicht gefunden – Hafenpost", "Hoppla"),
        ("Harbour Post", "404"),
        ("404 - Az oldal nem található", "Elnézést"),
        ("港", "お探しのページは見つかりませんでした"),
        ("Harbour Post", "Sorry, we couldn't find the page you're looking for"),
        ("Porto", "La pagina che stai cercando non esiste o è stata spostata."),
        ("Harbour Post", "It looks like nothing was found at this location."),
        ("Harbour Post", "The page you are looking for might have been removed or renamed."),
        ("Shop", "This product is no longer available"),
    ],
)
def test_an_error_page_is_not_found(title, heading):
    body = templated(f'<h1>{heading}</h1><p>{PARAGRAPHS[0]}</p><div id="out"></div>{APP}')
    document = read(body, f"<title>{title}</title>")
    assert document.quality is Quality.NOT_FOUND
    assert "Check the URL" in document.warnings[0]


FINNISH = "<h1>Hetkinen</h1><p>Verkostasi tuli paljon pyyntöjä. Ratkaise tehtävä jatkaaksesi.</p>"
ANUBIS = '<script id="anubis_version" type="application/json">"v1"</script>'
CHECKS = {
    "picture": f'{FINNISH}<form><img src="/k.png"><input name="v"><button>Jatka</button></form>',
    "widget": f'{FINNISH}<p>{PARAGRAPHS[0]}</p><div data-sitekey="k"></div>',
    "cookie": f'{FINNISH}<script>document.cookie = "k=" + f(); location.reload()</script>',
    "task_and_address": f'{FINNISH}<div id="puzzle"></div><p>IP: 192.0.2.7</p>',
    "cloudflare": f"{FINNISH}<script>window._cf_chl_opt = {{}}</script>",
    "russian": "<h1>Подтвердите, что вы не робот</h1>",
    "anubis_challenge": f'{FINNISH}<script id="anubis_challenge" type="application/json"></script>',
    "anubis_at_length": f'{FINNISH * 30}<script id="anubis_challenge"></script>',
    "anubis_denial": f"{ANUBIS}<h1>Oh noes!</h1><p>Zugriff verweigert: Fehlercode 4d1d.</p>",
}


@pytest.mark.parametrize("body", CHECKS.values(), ids=CHECKS)
def test_a_bot_check_is_known_by_its_structure(body):
    document = read(body)
    assert (document.quality, document.needs_script) == (Quality.BLOCKED, True)
    assert "bot check" in document.warnings[0]


LOOKALIKES = {
    "paid_but_sent_whole": (f'<div class="paywall">{WHOLE}</div>', paid(wordCount=400)),
    "short_and_free": (f'<div class="paywall">{OPENING}</div>', ""),
    "appeal": (f"{OPENING}<p>Subscribe to get stories like this.</p>", ""),
    "comments_load": (f'{OPENING}<div id="comments"><p>Loading…</p></div>{APP}', ""),
    "menu_asks_subscribers": (f"<header>Already a subscriber? Log in</header>{OPENING}", ""),
    "newsletter": (f"{OPENING}<p>Get our newsletter.</p><p>Already a subscriber?</p>", ""),
    "museum_charges": (
        f'<div itemscope itemtype="https://schema.org/Museum">{OPENING}'
        '<meta itemprop="isAccessibleForFree" content="false"></div>',
        "",
    ),
    "prompt_in_a_field": (f'{OPENING}<p class="placeholder">Write a reply…</p>{APP}', ""),
    "word_as_a_label": (f"{OPENING}<p><b>Loading</b></p><p>{PARAGRAPHS[2]}</p>{APP}", ""),
    "about_templates": (f"{OPENING}<p>{{{{ name }}}}</p>{APP}", ""),
    "hidden_spinner": (f'{OPENING}<div class="spinner" hidden></div>{APP}', ""),
    "chart_in_long_text": (f"{WHOLE}<div>Loading…</div>{APP}", ""),
    "empty_table_no_script": (OPENING + GAPS["no_rows"], ""),
    "reference": (f"<h1>404 Not Found</h1>{PROSE}", "<title>404 Not Found - HTTP</title>"),
    "short_reference": ("<h1>404 Not Found</h1><pre>HTTP/1.1 404 Not Found</pre>", ""),
    "number": (f"<h1>Route 404 reopens</h1><p>{PARAGRAPHS[0]}</p>", "<title>Room 404</title>"),
    "story": (f"<h1>Missing boat not found</h1><p>{PARAGRAPHS[0]}</p>", ""),
}


@pytest.mark.parametrize(("content", "head"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_whole_page_raises_no_alarm(content, head):
    document = page(content, head)
    assert (document.quality in FINE, document.needs_script) == (True, False)


@pytest.mark.parametrize(
    "body",
    [
        '<h1>Tides</h1><form><img src="/logo.png"><input name="q"><button>Find</button></form>',
        "<h1>Our robots</h1><p>They verify each weld, so that no human has to.</p>",
        '<h1>Photos</h1><p>From the regatta.</p><div id="slider"></div>',
    ],
)
def test_a_bare_page_is_not_always_a_bot_check(body):
    assert read(body).quality in FINE


@pytest.mark.parametrize(
    ("script", "target"),
    [
        ("location = 'new.html' // moved", "/docs/new.html"),
        ('window.location.href = "\\/v2\\/" + location.hash;', "/v2/"),
        ('var to = "/v2?a=1"; setTimeout(() => location.replace(to), 3000)', "/v2?a=1"),
        ('window.onload = function () { top.location.assign("/v2") }', "/v2"),
        ('if (isPhone) location.href = "/m"', ""),
        ('function leave() { location.href = "/v2" }', ""),
        ('setTimeout(() => location = "/logout", 15 * 60 * 1000)', ""),
        ('location.href = "/v2/" + language', ""),
        ('location.href = "javascript:go()"', ""),
    ],
)
def test_a_script_that_only_redirects_gives_its_target(script, target):
    document = read(f"<p>One moment.</p><script>{script}</script>")
    assert document.refresh_url == (target and f"https://example.com{target}")


def test_a_page_with_text_of_its_own_is_not_left_for_a_scripts_target():
    assert read(f'{PROSE}<script>location = "/v2"</script>').refresh_url == ""


async def test_a_stored_page_still_says_that_a_browser_may_help(sim):
    async with sim.running():
        sim.hosts["site.example"] = Response(
            OPENING + GAPS["no_rows"] + APP, content_type="text/html"
        )
        first, second = [await sim.fetch("http://site.example/") for _ in range(2)]
    assert (second["cache"], second["warnings"]) == ("hit", first["warnings"])
    assert "browser" in " ".join(second["warnings"])


async def test_only_the_main_view_is_told_to_try_the_full_one(sim):
    body = f'<main>{OPENING}</main><div class="newsletter">{PROSE}</div><aside>{PROSE}</aside>'
    async with sim.running():
        sim.hosts["site.example"] = Response(body, content_type="text/html")
        main = await sim.fetch("http://site.example/")
        full = await sim.fetch("http://site.example/", view="full")
    assert "view: full" in main["warnings"][0]
    assert "warnings" not in full


@pytest.mark.parametrize(
    ("body", "is_blocked"),
    [
        ("<p>Bestätigen Sie, dass hier ein Mensch ist.</p><button>Gedrückt halten</button>", True),
        ("<p>人間であることを確認します。</p><div>長押し</div>", True),
        ('<p>Vahvista, ettet ole robotti.</p><div role="button" id="hold-btn">Paina</div>', True),
        ("<h1>Saugroboter</h1><p>Taste gedrückt halten.</p>", False),
        ("<h1>Atemübung</h1><button>Gedrückt halten</button>", False),
    ],
)
def test_a_button_to_press_and_hold(body, is_blocked):
    assert (read(body).quality is Quality.BLOCKED) == is_blocked
