"""When the sandbox is on, with a stand-in for Playwright: a real one shows only our own user."""

import asyncio
import os
from types import SimpleNamespace

import pytest

from odysseus_web_mcp.browser.messages import Launch
from odysseus_web_mcp.messages.failures import Failure
from tests.browser.rig import needs_linux

playwright = pytest.importorskip("playwright.async_api", reason="needs the render extra")
pytestmark = needs_linux


def sandbox_attempts(folder, complaint):
    from odysseus_web_mcp.browser.launch import launch

    attempts = []

    async def start(profile, chromium_sandbox, **options):
        attempts.append(chromium_sandbox)
        if chromium_sandbox and complaint:
            raise playwright.Error(f"launch failed\n[pid=1][err] {complaint}")
        return SimpleNamespace(browser="browser", pages=[])

    (folder / "browser").touch()
    chromium = SimpleNamespace(launch_persistent_context=start)
    _, reason = asyncio.run(launch(chromium, Launch(folder / "browser", None, "Agent"), folder))
    assert bool(reason) != attempts[-1]
    return attempts


@pytest.mark.parametrize(
    ("user", "complaint", "attempts"),
    [(1000, "", [True]), (0, "", [False]), (1000, "No usable sandbox!", [True, False])],
)
def test_the_sandbox_is_on_wherever_it_can_run(tmp_path, monkeypatch, user, complaint, attempts):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert sandbox_attempts(tmp_path, complaint) == attempts


def test_no_other_failure_turns_the_sandbox_off(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(Failure, match="Out of memory"):
        sandbox_attempts(tmp_path, "Out of memory")
