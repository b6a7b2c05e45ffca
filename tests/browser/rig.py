"""A RenderActor with a real browser, on a network where only loopback exists."""

import importlib.util
import os
import sys
import time
from contextlib import contextmanager
from functools import cache, partial
from ipaddress import ip_address, ip_network
from pathlib import Path

import psutil
import pytest
import trio
from anyio.from_thread import start_blocking_portal

from odysseus_web_mcp.actors.render import RenderActor
from odysseus_web_mcp.browser.advice import installed_browsers
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.requests import Render
from odysseus_web_mcp.messages.settings import Policy, Settings
from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.network import SystemNetwork
from odysseus_web_mcp.net.tls import Tls
from odysseus_web_mcp.workers.child import start_child

ONLY_THE_SITE = Policy(private_networks=(ip_network("127.0.0.1"),))
ALL_OF_LOOPBACK = Policy(private_networks=(ip_network("127.0.0.0/8"),))
NAMES = {"site.test": "127.0.0.1", "other.test": "127.0.0.1", "inside.test": "127.0.0.2"}
PROSE = "<p>" + "The tide rises twice a day, and the harbour master keeps the tables. " * 5 + "</p>"


@cache
def browser_path():
    if importlib.util.find_spec("playwright") is None:
        return None
    if installed_browsers():
        return installed_browsers()[0]
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if os.path.isfile(path) else None


needs_browser = pytest.mark.skipif(
    browser_path() is None, reason="needs the render extra and a Chromium"
)
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


class LoopbackNetwork(SystemNetwork):
    def __init__(self):
        self.looked_up = []

    async def resolve(self, host):
        self.looked_up.append(host)
        return [ip_address(NAMES[host])] if host in NAMES else []

    async def connect(self, address, port):
        assert address.is_loopback
        return await super().connect(address, port)


class NotingDialer(Dialer):
    def __init__(self, *args):
        super().__init__(*args)
        self.refused_ports = set()

    async def dial(self, host, port, **options):
        try:
            return await super().dial(host, port, **options)
        except Failure:
            self.refused_ports.add(port)
            raise


def guarded_dialer(policy=ONLY_THE_SITE, proxy=None, network=None):
    return NotingDialer(network or LoopbackNetwork(), Tls(), Guard(policy), proxy)


class Rig:
    """Runs Trio in a thread, so that many tests can share one warm browser."""

    def __init__(self, settings):
        self.network = LoopbackNetwork()
        self.workers = []
        dialer = guarded_dialer(settings.policy, settings.proxy, self.network)
        self.refused_ports = dialer.refused_ports
        self.actor = RenderActor(settings, dialer, self._start_child)

    async def _start_child(self, module):
        child = await start_child(module)
        self.workers.append(psutil.Process(child._process.pid))
        return child

    async def _ask(self, url, seconds):
        with trio.fail_after(seconds + 10):
            return await self.actor.mailbox.ask(Render(url, trio.current_time() + seconds))

    def start(self, url, seconds=40):
        return self.portal.start_task_soon(partial(self._ask, url, seconds))

    def render(self, url, seconds=40):
        return self.start(url, seconds).result()

    def warm_up(self, site):
        """Call it before a short deadline, which a starting browser could use up."""
        self.render(site.page("/warm-up", PROSE))

    def text(self, url, seconds=40):
        return text_of(self.render(url, seconds))

    def failure(self, url, seconds=40):
        with pytest.raises(Failure) as raised:
            self.render(url, seconds)
        return raised.value

    def family(self):
        return [self.workers[-1], *self.workers[-1].children(recursive=True)]


@contextmanager
def open_rig(policy=ONLY_THE_SITE, **settings):
    settings.setdefault("browser_sandbox", False)  # the pages are ours, and we may be root
    rig = Rig(Settings(Path(os.devnull), policy=policy, render_enabled=True, **settings))
    with start_blocking_portal("trio") as rig.portal:
        running = rig.portal.start_task_soon(rig.actor.run)
        try:
            yield rig
        finally:
            assert running.cancel(), running.exception()


def document_of(rendered):
    return read_document(rendered.html, "text/html; charset=utf-8", rendered.final_url)


def text_of(rendered):
    """All that the real extractor finds visible."""
    document = document_of(rendered)
    return (document.full or document.main).content


def scripted(script, body=PROSE):
    """A page whose script can call `show(text)` to add a paragraph."""
    return f"""<!doctype html><title>Test</title><body>{body}<script>
        const show = (text) => document.body.append(
            Object.assign(document.createElement("p"), {{ textContent: text }}));
        {script}</script>"""


def wait_until(condition, patience_s=30):
    """The caller asserts: this only keeps a failing test from hanging."""
    give_up = time.monotonic() + patience_s
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.03)


def browser_wrapper(folder, switches):
    """A launcher for the real browser, with more switches."""
    wrapper = folder / "browser"
    wrapper.write_text(f'#!/bin/sh\nexec "{browser_path()}" "$@" {switches}\n')
    wrapper.chmod(0o755)
    return wrapper
