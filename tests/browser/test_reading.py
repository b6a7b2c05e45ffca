"""What a rendered page says, as the real extractor reads it."""

import base64
import hashlib
import time

import pytest

from odysseus_web_mcp.messages.evidence import Hop
from odysseus_web_mcp.messages.settings import DEFAULT_USER_AGENT
from tests.browser.built_apps import slowly
from tests.browser.rig import PROSE, document_of, needs_browser, scripted, text_of

pytestmark = needs_browser


def test_text_that_a_script_builds(rig, site):
    page = scripted("show('Grüße, 世界 <b> & \\ud800')")
    url = site.page("/", page, headers={"Cache-Control": "no-store"})
    rendered = rig.render(url)
    assert "Grüße, 世界 &lt;b&gt; &amp; \ufffd" in rendered.html.decode()
    assert (rendered.final_url, rendered.status, rendered.lifetime_s) == (url, 200, 0)
    assert rendered.redirects == rendered.warnings == ()
    assert {seen.headers["user-agent"] for seen in site.requests} == {DEFAULT_USER_AGENT}


def test_meaning_that_only_a_style_sheet_gives(rig, site):
    page = f"""<style>p > .a {{ text-decoration: line-through }} ol {{ list-style: lower-roman }}
    tr .b {{ visibility: hidden }}</style><main><p>{PROSE}</p><p><span class="a">$9</span> $5</p>
    <ol><li>one<li>two</ol><table><tr><th>A<th>B<th>C<tr><td>x<td class="b">y<td>z</table></main>"""
    text = text_of(rig.render(site.page("/", page)))
    assert "~~$9~~ $5\n\ni. one\nii. two" in text
    assert "| x |  | z |" in text


def test_white_text_stays_on_a_ground_that_a_sheet_gives(rig, site):
    page = f"""<style>.hero {{ background: navy }}</style><p>{PROSE}</p>
    <div class="hero"><p style="color:#fff">white on navy</p></div>"""
    assert "white on navy" in text_of(rig.render(site.page("/", page)))


LOAD = "fetch('/data').then((reply) => reply.text()).then(show)"
LATE = {
    "request": LOAD,
    "timer": "setTimeout(() => show('late news'), 700)",
    "timer, then request": f"setTimeout(() => {LOAD}, 400)",
    "interval": "let n = 0; const id = setInterval(() => {"
    " show(++n < 4 ? 'part' : 'late news'); if (n == 4) clearInterval(id) }, 250)",
    "timer that checks the clocks": "const [a, b] = [new Date(), performance.now()];"
    "setTimeout(() => Date.now() - a > 890 && performance.now() - b > 890"
    " && new Date() instanceof Date && show('late news'), 900)",
    "timer that a sooner one cancels": "const id = setTimeout(() => document.body.remove(), 900);"
    "setTimeout(() => { clearTimeout(id); show('late news') }, 600)",
    "poll of a job that the server is still on": "const id = setInterval(() => fetch('/job')"
    ".then((reply) => reply.text()).then((text) => text && (show(text), clearInterval(id))), 1000)",
    "worker": "const code = new Blob(['setTimeout(postMessage, 500, `late news`)']);"
    "new Worker(URL.createObjectURL(code))"
    ".onmessage = (e) => { show(e.data); e.target.terminate() }",
    "event source": "const source = new EventSource('/events');"
    "source.onmessage = (event) => { show(event.data); source.close() }",
    "web socket": "new WebSocket(`ws://${location.host}/socket`).onmessage = (e) => show(e.data)",
}


def web_socket(request):
    key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
    request.reply(status=101, headers=headers)
    time.sleep(0.5)
    request.raw(b"\x81\x09late news")
    request.hang()


@pytest.mark.parametrize("script", LATE.values(), ids=LATE)
def test_late_data_on_a_page_that_already_looks_finished(rig, site, script):
    site.route("/data", slowly("late news", 0.5))
    site.route("/events", slowly("data: late news\n\n", 0.5, "text/event-stream"))
    site.route("/socket", web_socket)
    site.route("/job", lambda request: request.reply("late news" * (site.hits("/job") > 1)))
    assert "late news" in rig.text(site.page("/", scripted(script)))


@pytest.mark.parametrize("start", ["post()", "setTimeout(post, 300)"])
def test_a_timer_after_a_post_gives_the_server_its_time(rig, site, start):
    site.route("/start", lambda request: request.reply("ok"))
    script = f"""function post() {{
        fetch('/start', {{method: 'POST'}});
        const began = new Event('').timeStamp; // a clock that is never moved
        setTimeout(() => show(new Event('').timeStamp - began > 550 ? 'ready' : 'early'), 600);
    }} {start}"""
    assert "ready" in rig.text(site.page("/", scripted(script)))


def test_every_way_to_take_a_reply_is_noticed(rig, site):
    site.fallback = lambda request: request.reply("ok", "text/plain")
    script = """fetch('/a#part'); fetch(new Request('/b')).catch(() => 0); fetch('/then');
        fetch('/then').then(() => 0); fetch('/caught').catch(() => 0).then(() => 0);
        (async () => await fetch('/await'))(); (async () => fetch('/return'))();
        Promise.all([fetch('/all')]); fetch('/finally').finally(() => 0);
        Promise.prototype.then.call(fetch('/borrowed'), () => 0);
        const kept = fetch('/later'); setTimeout(() => kept.then(() => 0));
        const paths = () => globalThis[Symbol.for('fetches')].ignored().map((url) => url.at(-1));
        setTimeout(() => show(`ignored: ${paths()}.`), 20)"""
    assert "ignored: a,b." in rig.text(site.page("/", scripted(script)))


def test_a_long_poll_a_clock_and_a_heartbeat_do_not_keep_a_page_unsettled(rig, site):
    site.route("/poll", lambda request: request.hang())
    script = """fetch('/poll'); setInterval(() => {}, 20);
        setInterval(() => clock.textContent = Date.now(), 30); show('all here')"""
    rendered = rig.render(site.page("/", scripted(script, PROSE + "<p id=clock>")))
    assert "all here" in text_of(rendered)
    assert rendered.finished and "request open" in rendered.warnings[0]
    assert site.hung_up.acquire(timeout=30)


def test_what_is_fading_in_or_counting_up_is_read_as_it_ends(rig, site):
    style = "<style>@keyframes in {to {opacity: 1; visibility: visible}}</style>"
    fading = '<div style="opacity:0; animation: in 1s .5s forwards">faded in</div>'
    script = """const began = performance.now();
        (function step() {
            const done = Math.min(1, (performance.now() - began) / 600);
            total.textContent = `${Math.round(done * 5000)} ships`;
            if (done < 1) requestAnimationFrame(step);
        })()"""
    text = rig.text(site.page("/", scripted(script, f"{style}{PROSE}{fading}<p id=total>")))
    assert "faded in" in text and "5000 ships" in text


def test_stuck_pages_give_way_to_one_that_is_waiting(rig, site, monkeypatch):
    monkeypatch.setattr("odysseus_web_mcp.actors.render.FAIR_TURN_S", 4)
    site.route("/poll", lambda request: request.hang())
    url = site.page("/stuck", scripted("fetch('/poll')", "<p>Loading..."))
    stuck = [rig.start(url, seconds=300) for _ in range(2)]
    assert site.hanging.acquire(timeout=60) and site.hanging.acquire(timeout=60)
    assert "my turn" in rig.text(site.page("/", scripted("show('my turn')")), seconds=60)
    assert any(call.done() and "others were waiting" in call.exception().message for call in stuck)
    for call in stuck:
        call.cancel()


def test_a_page_that_never_settles_is_returned_with_a_warning(rig, site):
    rig.warm_up(site)
    rendered = rig.render(site.page("/", scripted("setInterval(show, 50, 'more')")), seconds=4)
    assert "more" in text_of(rendered)
    assert "still loading" in rendered.warnings[0]


def test_redirects_of_every_kind_are_listed(rig, site):
    first = site.redirect("/first", "/script", 301)
    script = site.page("/script", scripted("setTimeout(() => location = '/meta', 300)"))
    meta = site.page("/meta", "<meta http-equiv=refresh content='1; url=/last'>" + PROSE)
    site.page("/last", scripted("history.replaceState(0, '', '/shown#/a'); show('arrived')"))
    rendered = rig.render(first)
    assert "arrived" in text_of(rendered)
    assert rendered.redirects == (Hop(first, 301), Hop(script, 200), Hop(meta, 200))
    assert rendered.final_url == site.url + "/shown#/a"


def test_the_fragment_reaches_the_page(rig, site):
    assert "route /two" in rig.text(
        site.page("/", scripted("show('route ' + location.hash.slice(1))")) + "#/two"
    )


def test_shadow_roots_are_read_in_the_order_shown(rig, site):
    body = """<x-card><i slot=end>fourth</i><b slot=start>first</b><u slot=none>unslotted</u>
        </x-card>"""
    script = """
        const root = document.querySelector('x-card').attachShadow({mode: 'open'});
        root.innerHTML = `<style>p { color: red }</style><slot name=start>fallback</slot>
            <p>second</p><div></div><slot name=end></slot> <slot name=empty>fifth</slot>`;
        const inner = root.querySelector('div');
        setTimeout(() => inner.attachShadow({mode: 'open'}).append('third'), 300)"""
    text = rig.text(site.page("/", scripted(script, PROSE + body)))
    places = [text.index(word) for word in ("first", "second", "third", "fourth", "fifth")]
    assert places == sorted(places)
    assert "unslotted" not in text and "fallback" not in text


def test_only_frames_of_the_same_origin_are_read(rig, site):
    late = "setTimeout(() => show('inner words'), 400)"
    site.page("/docs/inner", scripted(late, "<a href=next>Next page</a>"))
    site.page("/foreign", "<p>foreign words")
    frames = f"""<iframe src=/docs/inner></iframe><iframe srcdoc="<p>inline words"></iframe>
        <iframe src="http://other.test:{site.port}/foreign"></iframe>"""
    rendered = rig.render(site.page("/", PROSE + frames))
    text = text_of(rendered)
    assert "inner words" in text and "inline words" in text and "foreign words" not in text
    assert site.url + "/docs/next" in [link.url for link in document_of(rendered).links]


def test_what_style_sheets_hide_is_dropped_unless_a_reader_can_open_it(rig, site):
    css = """.a { display: none } .b { visibility: hidden } .c { visibility: visible }
        .d { position: absolute; left: -9999px } .e { font-size: 0 } .wide { display: block }
        .row { display: flex } x-line { display: block }"""
    site.page("/style.css", css, "text/css")
    body = """<link rel=stylesheet href=/style.css>
        <p class=a>secret<p class=b>secret<p class=d>secret<p class=e>secret</p>
        <div class=b>secret <p class=c>shown inside</div><p class="hidden wide">shown when wide</p>
        <div class=a role=tabpanel><p>second tab</div>
        <details><summary>More</summary><p>folded away</details>
        <main style="opacity:0"><h2>Fading in</h2></main><p style="opacity:0">secret</p>
        <div class=row><span>left</span><span>right</span></div>
        <x-line>upper</x-line><x-line>lower</x-line><p class=a id=nest></p>"""
    script = "nest.append(Object.assign(document.createElement('div'), {textContent: 'secret'}))"
    text = rig.text(site.page("/", scripted(script, PROSE + body)))
    assert "secret" not in text
    for kept in ("shown inside", "shown when wide", "second tab", "folded away", "left right"):
        assert kept in text
    assert "Fading in" in text and "upperlower" not in text


def test_only_scripts_that_are_data_remain(rig, site):
    body = """<meta http-equiv=refresh content="600; url=/later"><noscript>Enable it</noscript>
        <script type="application/ld+json">{"@type": "Article", "author": "Ada"}</script>
        <p onclick="run()"><script type="math/tex">a < b</script><pre>\n\nindented</pre>"""
    html = rig.render(site.page("/", scripted("", PROSE + body))).html.decode()
    assert html.count("<script") == 2
    assert '"author": "Ada"' in html and "a < b" in html and "<pre>\n\nindented" in html
    for gone in ("noscript", "refresh", "onclick", "show"):
        assert gone not in html


def test_a_page_that_redefines_built_ins_is_still_read(rig, site):
    form = "<form><input name=childNodes><input name=attributes><p>in the form</form>"
    script = "show('intact'); getComputedStyle = Array.prototype.join = Map = Symbol = null"
    text = rig.text(site.page("/", scripted(script, PROSE + form)))
    assert "intact" in text and "in the form" in text


def test_dialogs_are_dismissed(rig, site):
    script = "alert('a'); print(); show(`answers ${confirm('b')} ${prompt('c')}`)"
    assert "answers false null" in rig.text(site.page("/", scripted(script)))
