"""The browser starts when needed, is replaced when broken, and leaves nothing behind."""

import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import trio

from odysseus_web_mcp.browser import link as browser_link
from odysseus_web_mcp.browser.advice import INSTALL_EXTRA
from odysseus_web_mcp.browser.link import BrowserLink, BrowserLost
from odysseus_web_mcp.browser.messages import PAGES_AT_ONCE, Launch
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.net.browser_proxy import open_page_proxy, reserve_port
from odysseus_web_mcp.workers.child import ChildKilled, start_child
from tests.browser.rig import (
    PROSE,
    browser_wrapper,
    guarded_dialer,
    needs_browser,
    needs_linux,
    open_rig,
    scripted,
    text_of,
    wait_until,
)
from tests.support.launch import survivors

pytestmark = needs_linux


@pytest.fixture
def temporary(monkeypatch):
    """Where the browser keeps its files. Shorter than tmp_path, since it must hold a socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield Path(folder)


def naming(folder):
    """Chromium's crash handlers are nobody's children, but their arguments give them away."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if f"{folder}/" in " ".join(process.info["cmdline"] or ())
    ]


def chromium_of(rig):
    return next(p for p in rig.family() if "--remote-debugging-pipe" in p.cmdline())


def test_the_server_never_imports_playwright():
    check = "import sys, odysseus_web_mcp.actors.render; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


async def test_a_worker_killed_as_it_starts_is_not_taken_for_a_missing_browser():
    async def start(module):
        raise ChildKilled

    link = BrowserLink(start, None)
    await link.run()
    with pytest.raises(BrowserLost):
        await link.launched()


def test_a_missing_playwright_names_the_fix(site, tmp_path, monkeypatch):
    (tmp_path / "playwright.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with open_rig() as rig:
        failure = rig.failure(site.url)
    assert failure.code is Code.RENDER_UNAVAILABLE and INSTALL_EXTRA in failure.message


@needs_browser
def test_a_missing_or_broken_browser_names_the_fix_and_is_tried_again(site, tmp_path):
    path = tmp_path / "browser"
    with open_rig(browser_path=path) as rig:
        missing = rig.failure(site.url)
        path.write_text("#!/bin/sh\necho libtide.so is missing >&2; exit 127")
        path.chmod(0o755)
        broken = rig.failure(site.url)
        browser_wrapper(tmp_path, "")
        assert "harbour" in rig.text(site.page("/", PROSE))
    for failure in (missing, broken):
        assert failure.code is Code.RENDER_UNAVAILABLE
        assert "-m playwright install chromium" in failure.message
    assert "libtide.so" in broken.message


@needs_browser
def test_it_starts_on_first_use_stays_warm_and_closes_when_idle(site, temporary, monkeypatch):
    url = site.page("/", PROSE)
    with open_rig() as rig:
        assert rig.workers == []
        for page in [rig.start(url) for _ in range(4)]:
            assert "harbour" in text_of(page.result())
        assert len(rig.workers) == 1
        family = rig.family()
        with monkeypatch.context() as patch:
            patch.setattr(browser_link, "IDLE_S", 0)
            assert survivors(family) == []
        assert list(temporary.iterdir()) == []
        assert "harbour" in rig.text(url)
        family = rig.family() + naming(temporary)
    assert list(temporary.iterdir()) == []  # with no wait: the actor did the waiting
    assert survivors(family) == []


@needs_browser
async def test_tabs_prepared_for_callers_that_left_take_no_pages_place(site):
    link = browser_link.BrowserLink(start_child, Launch(None, None, "Agent", False))
    async with trio.open_nursery() as nursery, open_page_proxy(guarded_dialer()) as proxy:
        nursery.start_soon(link.run)
        with ExitStack() as unused:
            for _ in range(PAGES_AT_ONCE):
                link.prepare(unused.enter_context(await reserve_port()).getsockname()[1])
            with trio.fail_after(60):
                page = await link.render(
                    site.page("/", PROSE), proxy.port, trio.current_time() + 50
                )
        nursery.cancel_scope.cancel()
    assert b"harbour" in page.html


@needs_browser
@pytest.mark.parametrize(
    ("victim", "blow"),
    [("browser", "SIGKILL"), ("browser", "SIGSTOP"), ("worker", "SIGSTOP")],
)
def test_a_crash_or_a_hang_costs_a_page_only_time(site, temporary, monkeypatch, victim, blow):
    with open_rig() as rig:
        page = rig.start(site.route("/", lambda request: request.hang()))
        assert site.hanging.acquire(timeout=60)
        site.page("/", PROSE)
        family = rig.family()
        with monkeypatch.context() as patch:
            patch.setattr(browser_link, "SILENCE_S", 1.5)
            time.sleep(0.5)  # the wait that began before the patch ends with the next heartbeat
            (chromium_of(rig) if victim == "browser" else family[0]).send_signal(
                signal.Signals[blow]
            )
            wait_until(lambda: len(rig.workers) == 2)
        assert "harbour" in text_of(page.result())
        assert survivors(family) == []
    assert list(temporary.iterdir()) == []


@needs_browser
@pytest.mark.parametrize(
    ("ending", "moment"),
    [
        ("end of input", "looping"),
        ("SIGTERM", "looping"),
        ("SIGKILL", "looping"),
        ("SIGKILL", "launching"),
    ],
)
def test_nothing_outlives_the_server(launch, site, temporary, ending, moment):
    server = launch(RENDER_ENABLED="true")
    script = "const x = new XMLHttpRequest(); x.open('GET', '/loop', false); x.send(); for (;;);"
    server.start_fetch(url=site.page("/", scripted(script)), render="always")
    if moment == "looping":
        wait_until(lambda: site.hits("/loop"))
    wait_until(lambda: len(naming(temporary)) > 1)
    family = server.family() + naming(temporary)
    assert len(naming(temporary)) > 1
    if ending == "end of input":
        server.process.stdin.close()
    else:
        server.process.send_signal(signal.Signals[ending])
    assert survivors(family) == []
    assert naming(temporary) == list(temporary.iterdir()) == []
