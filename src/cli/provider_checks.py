"""What `doctor` says about each search provider."""

import time
from typing import Literal

import trio

from odysseus_web_mcp.actors.provider.health import PAST_FAULTS, REFUSALS
from odysseus_web_mcp.actors.system import System, missing_setting
from odysseus_web_mcp.messages.requests import Search
from odysseus_web_mcp.messages.search import Answer, Outcome, ProviderConfig, Query, Vertical
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.store.cool_downs import CoolDownFile

Finding = tuple[Literal["ok", "warn", "fail", "skip"], str]

_QUERY = "python"


async def check_providers(system: System, offline: bool) -> dict[str, Finding]:
    """In chain order. A limit is only a warning while some general provider answers."""
    configs = system.settings.providers
    answers: dict[str, Answer] = {}

    async def ask(name: str) -> None:
        query = Query(_QUERY, PROVIDERS[name].specialty or Vertical.GENERAL, count=3)
        answers[name] = Answer(Outcome.TIMEOUT, detail="no answer in time")
        with trio.move_on_after(system.settings.search_deadline_s) as scope:
            search = Search(query, scope.deadline, last_resort=True)
            answers[name] = await system.providers[name].ask(search)

    async with trio.open_nursery() as nursery:
        for name in () if offline else system.providers:
            nursery.start_soon(ask, name)
    can_search = offline or any(
        answer.outcome is Outcome.OK and not (PROVIDERS[name].specialty or PROVIDERS[name].narrow)
        for name, answer in answers.items()
    )
    return {c.name: await _finding(system, c, answers.get(c.name), can_search) for c in configs}


def check_contact(system: System) -> Finding:
    contact = system.settings.contact
    if not contact:
        gain = "Wikipedia then allows 200 searches a minute instead of 10, and Crossref 3 at a time"
        return "skip", f"Optional: set WEB_MCP_CONTACT to your e-mail address. {gain}."
    told = ", ".join(config.name for config in system.settings.providers if config.contact)
    pages = " Wikimedia's pages get it too."
    hint = " Crossref takes only an e-mail address." if "/" in contact else ""
    return "ok", f"WEB_MCP_CONTACT is sent to {told or 'no provider in the chain'}.{pages}{hint}"


async def _finding(
    system: System, config: ProviderConfig, answer: Answer | None, can_search: bool
) -> Finding:
    provider = PROVIDERS[config.name]
    setting = missing_setting(config)
    if setting:
        return "skip", f"Optional: set {setting} to use it."
    is_keyless = provider.keyless_with(config) is not None
    keys = provider.key_settings[:1]
    how = " without a key" if is_keyless else ""
    if answer and answer.outcome in (Outcome.OK, Outcome.EMPTY):
        return "ok", f"it answered{how}; results: {len(answer.hits)}"
    way_out = f" A key in {keys[0]} has an allowance of its own." if is_keyless and keys else ""
    if answer is None or answer.outcome is Outcome.COOLING_DOWN:
        cool_down = await _cool_down(system, config)
        if cool_down:
            return "warn" if can_search else "fail", cool_down + way_out
        if answer is None:
            return "skip", f"It is set up{how}, but was not asked (--offline)."
    problem = f"{answer.outcome}: {answer.detail.rstrip('.')}."
    if answer.outcome in REFUSALS:
        if can_search:
            return "warn", f"{problem} Searches go to the other providers meanwhile.{way_out}"
        return "fail", f"{problem} Wait, or add to WEB_MCP_SEARCH_PROVIDER_CHAIN.{way_out}"
    to_check = [*(() if is_keyless else keys), f"WEB_MCP_{config.name.upper()}_URL", "the network"]
    fix = f"Check {', '.join(to_check)}; or leave it out of WEB_MCP_SEARCH_PROVIDER_CHAIN."
    return "fail", f"{problem} {fix}"


async def _cool_down(system: System, config: ProviderConfig) -> str:
    file = CoolDownFile(system.settings, config)
    found, now = await trio.to_thread.run_sync(file.read), time.time()
    seconds = found.seconds_left(now) if found and found.is_current(now) else 0
    if not (found and seconds):
        return ""
    left = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    cause = PAST_FAULTS.get(found.cause, "it failed")
    return f"cooling_down for {left} more, since {cause}. To end that early, delete {file.path}."
