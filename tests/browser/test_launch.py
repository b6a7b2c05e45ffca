"""When the sandbox is on, with a stand-in for Playwright: a real one shows only our own user."""

import asyncio
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from odysseus_web_mcp.browser.messages import Launch
from odysseus_web_mcp.messages.failures import Failure
from tests.browser.rig import needs_linux

playwright = pytest.importorskip("playwright.async_api", reason="needs the render extra")
pytestmark = needs_linux


REFUSAL = "No usable sandbox!"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Takes what each installed browser says when started in its sandbox. Gives what ran."""
    from odysseus_web_mcp.browser import launch

    def start(*complaints, user=1000, needs_sandbox=True):
        paths = [str(tmp_path / f"browser{number}") for number in range(len(complaints))]
        for path in paths:
            Path(path).touch()

        async def run(profile, executable_path, chromium_sandbox, **options):
            number = paths.index(executable_path)
            assert chromium_sandbox or not needs_sandbox
            if chromium_sandbox and complaints[number]:
                raise playwright.Error(f"launch failed\n[pid=1][err] {complaints[number]}")
            return SimpleNamespace(browser=(number, chromium_sandbox), pages=[])

        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(launch, "installed_browsers", lambda: paths[1:])
        chromium = SimpleNamespace(launch_persistent_context=run, executable_path=paths[0])
        wanted = Launch(None, None, "Agent", needs_sandbox)
        (number, sandboxed), reason = asyncio.run(launch.launch(chromium, wanted, tmp_path))
        assert bool(reason) != sandboxed
        return number, sandboxed

    return start


@pytest.mark.parametrize("needs_sandbox", [True, False])
def test_the_first_browser_whose_sandbox_starts_is_used(start, needs_sandbox):
    assert start("", "", needs_sandbox=needs_sandbox) == (0, True)
    assert start(REFUSAL, "Out of memory", "", needs_sandbox=needs_sandbox) == (2, True)


@pytest.mark.parametrize(("user", "complaints"), [(0, [""]), (1000, [REFUSAL, "Out of memory"])])
def test_without_a_sandbox_it_runs_only_if_the_user_said_so(start, user, complaints):
    with pytest.raises(Failure, match="WEB_MCP_BROWSER_SANDBOX=false") as refusal:
        start(*complaints, user=user)
    assert refusal.value.code == "render_unavailable"
    assert start(*complaints, user=user, needs_sandbox=False) == (0, False)


def test_no_other_failure_turns_the_sandbox_off(start):
    with pytest.raises(Failure, match="Out of memory"):
        start("Out of memory", needs_sandbox=False)
