"""`doctor`: tries each part as the server would use it, and gives the fix for each fault."""

import difflib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.browser.advice import HOW_TO_ENABLE
from odysseus_web_mcp.browser.link import BrowserLink
from odysseus_web_mcp.browser.messages import Launch
from odysseus_web_mcp.cli.provider_checks import check_contact, check_providers
from odysseus_web_mcp.config.settings import setting_names
from odysseus_web_mcp.messages import ocr
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import ReadDocument, TakeInventory
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.store.disk import StoreUnavailable
from odysseus_web_mcp.tools.replies import Reply
from odysseus_web_mcp.workers.child import start_child

_WORKER_TIMEOUT_S = 30


@dataclass(frozen=True, slots=True)
class Check:
    """One line of the report."""

    name: str
    status: Literal["ok", "warn", "fail", "skip"]
    detail: str


def report(checks: Sequence[Check]) -> Reply:
    failed = any(check.status == "fail" for check in checks)
    return {"exit_code": int(failed), "checks": [asdict(check) for check in checks]}


async def examine(system: System, offline: bool) -> Reply:
    checks = [
        *_settings(system),
        await _store(system),
        await _workers(system),
        await _browser(system),
        _ocr(system),
    ]
    findings = await check_providers(system, offline) | {"contact": check_contact(system)}
    return report(checks + [Check(name, *finding) for name, finding in findings.items()])


def _settings(system: System) -> list[Check]:
    known, unknown = setting_names(os.environ)
    checks = [
        Check("settings", "warn", f"{name} is not a setting. Did you mean {closest}?")
        for name in unknown
        for closest in difflib.get_close_matches(name.upper(), known, 1, cutoff=0)
    ]
    if not any(PROVIDERS[name].specialty is None for name in system.providers):
        fix = "Give it its key or URL, or add duckduckgo to WEB_MCP_SEARCH_PROVIDER_CHAIN."
        checks.append(Check("settings", "warn", f"No general provider can be used. {fix}"))
    return checks or [
        Check(
            "settings", "ok", f"all are valid; .env: {os.environ.get('WEB_MCP_ENV_FILE') or 'none'}"
        )
    ]


async def _store(system: System) -> Check:
    folder = system.settings.data_dir
    try:
        inventory = await system.store.ask(TakeInventory(0))
    except StoreUnavailable as unavailable:
        return Check("store", "fail", f"{folder}: {unavailable}.")
    if inventory.problem:
        return Check("store", "fail", f"{folder}: {inventory.problem}.")
    summary = f"{folder}: {inventory.items} items, {inventory.size / MB:.1f} MB"
    aside = sorted(folder.glob("*.corrupt-*"))
    if aside:
        advice = "Delete it if you don't want to recover it."
        return Check("store", "warn", f"{summary}. A corrupt store is at {aside[0].name}. {advice}")
    return Check("store", "ok", summary)


async def _workers(system: System) -> Check:
    with trio.move_on_after(_WORKER_TIMEOUT_S) as scope, suppress(Exception):
        job = ReadDocument(scope.deadline, b"<p>A page.</p>", "text/html", "https://example.com/")
        if (await system.extract.ask(job)).main.content == "A page.":
            return Check("workers", "ok", "a page was read in a worker process")
    fix = "Install again: in a checkout, delete .venv and run ./run-web-mcp.sh --install."
    return Check("workers", "fail", f"A worker process could not read a page. {fix}")


def _ocr(system: System) -> Check:
    given = system.settings.ocr_data
    folder = ocr.find_data(given)
    if folder:
        return Check("ocr", "ok", f"{'+'.join(ocr.languages_in(folder))}, from {folder}")
    where = f"{given} has no *.traineddata" if given else "No language data is installed"
    fix = f"Run `{ocr.INSTALL_COMMAND}`, or set WEB_MCP_OCR_DATA to a folder that has some."
    return Check("ocr", "skip", f"{where}, so scans can't be searched. {fix}")


async def _browser(system: System) -> Check:
    settings = system.settings
    if not settings.render_enabled:
        return Check("browser", "skip", f"It is off. {HOW_TO_ENABLE}")
    link = BrowserLink(start_child, Launch.of(settings))
    system.nursery.start_soon(link.run)
    try:
        launched = await link.launched()
    except Failure as failure:
        return Check("browser", "fail", failure.message)
    reason = launched.unsandboxed_because
    if reason:
        detail = f"Chromium {launched.version} starts without its sandbox: {reason}."
        return Check("browser", "warn", f"{detail} See docs/INSTALL.md.")
    return Check("browser", "ok", f"Chromium {launched.version}, sandboxed")
