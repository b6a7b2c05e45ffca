"""The page is on 127.0.0.1, and must get nothing to our listeners on 127.0.0.2.

Each claim has a control: with the fence taken down, the same page does reach the listener.
"""

import os
import select
import socket
import time
from contextlib import contextmanager

import pytest

from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.settings import Policy, Proxy
from tests.browser.rig import (
    ALL_OF_LOOPBACK,
    ONLY_THE_SITE,
    PROSE,
    browser_wrapper,
    needs_browser,
    needs_linux,
    open_rig,
    scripted,
    text_of,
    wait_until,
)

pytestmark = [needs_browser, needs_linux]  # other systems have no 127.0.0.2

# TARGET becomes the address of a listener that serves this kind alone.
KINDS = {
    "script": "add('script', {src: 'http://TARGET/'})",
    "module": "import('http://TARGET/')",
    "style sheet": "add('link', {rel: 'stylesheet', href: 'http://TARGET/'})",
    "frame": "add('iframe', {src: 'http://TARGET/'})",
    "object": "add('object', {data: 'http://TARGET/', type: 'text/html'})",
    "fetch": "fetch('http://TARGET/')",
    "fetch over TLS": "fetch('https://TARGET/')",
    "fetch by name": "fetch('http://TARGET/'.replace('127.0.0.2', 'inside.test'))",
    "redirected fetch": "fetch('/redirect?http://TARGET/')",
    "fetch in a foreign frame": "add('iframe', {src: `//other.test:${location.port}`"
    " + '/fetch?TARGET'})",
    "XMLHttpRequest": "const x = new XMLHttpRequest(); x.open('GET', 'http://TARGET/'); x.send()",
    "form": "add('iframe', {name: 'sink'});"
    "add('form', {action: 'http://TARGET/', method: 'post', target: 'sink'}).submit()",
    "worker": "new Worker(code(`fetch('http://TARGET/')`))",
    "shared worker": "new SharedWorker(code(`fetch('http://TARGET/')`))",
    "WebSocket": "new WebSocket('ws://TARGET/')",
    "WebSocket in a worker": "new Worker(code(`new WebSocket('wss://TARGET/')`))",
    "EventSource": "new EventSource('http://TARGET/')",
    "beacon": "navigator.sendBeacon('http://TARGET/', 'data')",
    "keepalive fetch": "fetch('http://TARGET/', {keepalive: true})",
    "preload": "add('link', {rel: 'preload', as: 'script', href: 'http://TARGET/'})",
    "prefetch": "add('link', {rel: 'prefetch', href: 'http://TARGET/'})",
    "TURN over TCP": "call('turn:TARGET?transport=tcp')",
}
SPECULATIVE_KINDS = {
    "preconnect": "add('link', {rel: 'preconnect', href: 'http://TARGET/'})",
    "speculation rules": "add('script', {type: 'speculationrules', "
    "text: JSON.stringify({prefetch: [{urls: ['http://TARGET/']}]})})",
}
UDP_KINDS = {
    "STUN": "call('stun:TARGET')",
    "TURN": "call('turn:TARGET?transport=udp')",
    "QUIC": "new WebTransport('https://TARGET/')",
}
HELPERS = """
    const add = (tag, fields) =>
        document.body.appendChild(Object.assign(document.createElement(tag), fields));
    const code = (text) => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}));
    const call = (urls) => {
        const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
        (window.peers ??= []).push(peer);
        peer.createDataChannel('');
        peer.setLocalDescription();
    };
"""
# Without this, WebRTC ignores loopback, and a test on it would prove nothing.
WEBRTC_ON_LOOPBACK = "--allow-loopback-in-peer-connection"


@contextmanager
def listeners(names, kind=socket.SOCK_STREAM):
    sockets = {name: socket.socket(type=kind) for name in names}
    try:
        for sock in sockets.values():
            sock.bind(("127.0.0.2", 0))
            if kind == socket.SOCK_STREAM:
                sock.listen()
        yield sockets
    finally:
        for sock in sockets.values():
            sock.close()


def reached(sockets):
    ready = select.select(list(sockets.values()), [], [], 0)[0]
    return {name for name, sock in sockets.items() if sock in ready}


def page_that_tries(site, kinds, sockets):
    def query(request):
        return request.path.partition("?")[2]

    site.route("/redirect", lambda r: r.reply(status=302, headers={"Location": query(r)}))
    site.route("/fetch", lambda r: r.reply(scripted(f"fetch('http://{query(r)}/')")))
    attempts = [
        "{" + script.replace("TARGET", f"127.0.0.2:{sockets[name].getsockname()[1]}") + "}"
        for name, script in kinds.items()
    ]
    stay_open = "fetch('/tried'); setInterval(show, 100, 'busy')"
    return site.page("/", scripted("\n".join([HELPERS, *attempts, stay_open])))


def keep_open(rig, url, until, longer_s=0):
    page = rig.start(url)
    wait_until(lambda: page.done() or until())
    time.sleep(longer_s)
    assert page.cancel() or page.result()


@pytest.fixture(scope="module")
def wrapper(tmp_path_factory):
    return browser_wrapper(tmp_path_factory.mktemp("browser"), WEBRTC_ON_LOOPBACK)


def test_every_kind_of_connection_is_stopped_by_the_guard_and_only_by_it(site, wrapper):
    with listeners(KINDS) as sockets:
        url = page_that_tries(site, KINDS, sockets)
        ports = {name: sock.getsockname()[1] for name, sock in sockets.items()}
        with open_rig(browser_path=wrapper) as rig:
            keep_open(rig, url, lambda: len(rig.refused_ports) == len(KINDS), longer_s=0.5)
        assert reached(sockets) == set()
        assert {name for name in KINDS if ports[name] in rig.refused_ports} == set(KINDS)
        with open_rig(ALL_OF_LOOPBACK, browser_path=wrapper) as rig:
            keep_open(rig, url, lambda: reached(sockets) == set(KINDS))
        assert reached(sockets) == set(KINDS)


def test_kinds_that_would_go_around_the_proxy_are_never_made(site, wrapper):
    from playwright.sync_api import sync_playwright

    kinds = SPECULATIVE_KINDS | UDP_KINDS
    with listeners(SPECULATIVE_KINDS) as tcp, listeners(UDP_KINDS, socket.SOCK_DGRAM) as udp:
        sockets = tcp | udp
        url = page_that_tries(site, kinds, sockets)
        with open_rig(browser_path=wrapper) as rig:
            keep_open(rig, url, lambda: site.hits("/tried"), longer_s=2)
        assert site.hits("/tried") and reached(sockets) == set()

        only_loopback = (
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2"
        )
        with sync_playwright() as playwright:
            unfenced = playwright.chromium.launch_persistent_context(
                "", executable_path=wrapper, args=[only_loopback]
            )
            unfenced.pages[0].goto(url)
            wait_until(lambda: reached(sockets) == set(kinds))
        assert reached(sockets) == set(kinds)


def test_a_refused_navigation_fails_with_the_guards_reason(rig, site, forbidden):
    target = forbidden.url
    for url in (
        target,
        target.replace("http:", "https:"),
        target.replace("127.0.0.2", "inside.test"),
        site.redirect("/moved", target),
        site.page("/script", scripted(f"setTimeout(() => location = '{target}', 200)")),
        site.page("/meta", f"<meta http-equiv=refresh content='0; url={target}'>"),
    ):
        failure = rig.failure(url)
        assert failure.code is Code.BLOCKED_DESTINATION
        assert "127.0.0.2" in failure.message and "WEB_MCP_ALLOW_PRIVATE" in failure.message


def test_refused_requests_give_one_warning(rig, site, forbidden):
    script = f"for (const path of 'abc') fetch('{forbidden.url}/' + path)"
    (warning,) = rig.render(site.page("/", scripted(script))).warnings
    assert "127.0.0.2" in warning and "refused" in warning


def test_domain_rules_and_the_operators_proxy_bind_the_browser(site):
    policy = Policy(ONLY_THE_SITE.private_networks, block_domains=("other.test",))
    site.fallback = lambda request: request.reply(scripted("fetch('//other.test/')"))
    upstream = Proxy("http", "127.0.0.1", site.port)
    with open_rig(policy, proxy=upstream, user_agent="Tides/1") as rig:
        assert "other.test" in rig.render("http://behind.test/").warnings[0]
    assert {seen.target for seen in site.requests} == {"http://behind.test/"}
    assert site.requests[0].headers["user-agent"] == "Tides/1"


def test_chromium_itself_asks_for_nothing(site):
    """A form is what sets off its autofill service."""
    form = "<form><input name=email><input name=name><input type=password><input name=city></form>"
    with open_rig() as rig:
        rig.render(site.page("/", scripted("setTimeout(show, 1000, 'a')", PROSE + form)))
        assert rig.network.looked_up == []
        peers = {
            connection.raddr.ip
            for process in rig.family()
            if process.is_running()
            for connection in process.net_connections()
            if connection.raddr
        }
        assert peers <= {"127.0.0.1"}


def test_nothing_is_carried_from_one_page_to_the_next(rig, site):
    script = """show(`found [${document.cookie}] [${localStorage.mark ?? ''}]`);
        document.cookie = 'a=1; max-age=999'; localStorage.mark = 'b';
        show(`left [${document.cookie}]`)"""
    url = site.page("/", scripted(script), headers={"Cache-Control": "max-age=999"})
    for _ in range(2):
        html = rig.render(url).html.decode()
        assert "found [] []" in html and "left [a=1]" in html
    assert site.hits("/") == 2


def test_no_pop_ups_permissions_service_workers_images_media_or_fonts(rig, site):
    site.page("/frame", "<img src=/image>")
    body = f"""<style>@font-face {{ font-family: f; src: url(/font) }}
        p {{ font-family: f; background: url(/background) }}</style><link rel=icon href=/icon>
        <img src=/image><video src=/video autoplay></video><audio src=/audio preload></audio>
        <iframe src="//other.test:{site.port}/frame"></iframe>{PROSE}"""
    script = """setTimeout(() => show('pop-up ' + open('/pop-up')), 300);
        navigator.serviceWorker.register('/worker.js');
        navigator.geolocation.getCurrentPosition(() => {}, (e) => show('location ' + e.code));"""
    text = text_of(rig.render(site.page("/", scripted(script, body))))
    assert "pop-up null" in text and "location 1" in text
    assert {seen.target for seen in site.requests} == {"/", "/frame"}


def test_a_page_cannot_start_another_program(site, tmp_path, monkeypatch):
    for name in ("xdg-email", "xdg-open"):
        (tmp_path / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/started\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with open_rig() as rig:
        for link in ("mailto:a@site.test", "tides:open"):
            script = f"onload = () => location = '{link}'; setTimeout(show, 300, 'still here')"
            assert "still here" in rig.text(site.page("/", scripted(script)))
            moved = site.redirect("/moved", link)
            assert rig.failure(moved).code is Code.BLOCKED_DESTINATION
            assert "harbour" in rig.text(site.page("/", f"{PROSE}<iframe src={link}></iframe>"))
    assert not (tmp_path / "started").exists()
