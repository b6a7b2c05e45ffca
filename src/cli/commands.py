"""The commands that need the actors."""

import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from odysseus_web_mcp.actors.system import System, World, open_system
from odysseus_web_mcp.cli import BAD_USAGE, terminal
from odysseus_web_mcp.cli.doctor import examine
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.requests import Prune, TakeInventory
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.store.disk import StoreUnavailable
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.dispatch import Tools
from odysseus_web_mcp.tools.evidence import read_evidence
from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.parameters import FETCH_PARAMETERS, SEARCH_PARAMETERS
from odysseus_web_mcp.tools.progress import with_progress
from odysseus_web_mcp.tools.replies import Reply, compact, error_fields

_DAY_S = 86_400


async def run_command(settings: Settings, options: Namespace, world: World) -> int:
    async with open_system(settings, world) as system:
        match options.command:
            case "search":
                reply = await _call(system, "web_search", _search_arguments(options))
                as_text = terminal.search_text
            case "fetch":
                arguments = _fetch_arguments(options)
                reply = await _call(system, "web_fetch", arguments, is_whole=options.all)
                as_text = terminal.fetch_text
            case "doctor":
                reply, as_text = await examine(system, options.offline), terminal.doctor_text
            case _:
                reply, as_text = await _evidence(system, options), terminal.evidence_text
    picture = take_picture(reply)
    if picture:
        _save_picture(*picture, options.output)
    elif options.command == "fetch" and options.output and not reply["exit_code"]:
        _save_text(reply, options.output)
        if not options.json:  # the terminal gets only the facts and warnings
            for result in reply.get("results", [reply]):
                result["content"] = ""
    return show(reply, as_text, options.json)


async def _call(
    system: System, tool: str, arguments: dict[str, object], is_whole: bool = False
) -> Reply:
    """On a terminal, one line says what a long call is doing, until it ends."""
    call = partial(Tools(system).call, tool, arguments, is_whole=is_whole)
    if not sys.stderr.isatty():
        return await call()
    width = 0

    async def report(_seconds: float, message: str) -> None:
        nonlocal width
        width = max(width, len(message))
        print(message.ljust(width), end="\r", file=sys.stderr, flush=True)

    try:
        return await with_progress(call, report)
    finally:
        if width:
            print(" " * width, end="\r", file=sys.stderr, flush=True)


def _save_picture(image: Reply, data: bytes, name: str | None) -> None:
    if not name:
        suffix = "." + image["mime_type"].removeprefix("image/")
        descriptor, name = tempfile.mkstemp(suffix, "odysseus-web-")
        os.close(descriptor)
    Path(name).write_bytes(data)
    image["file"] = os.path.abspath(name)


def _save_text(reply: Reply, name: str) -> None:
    results = [each for each in reply.get("results", [reply]) if each["success"]]
    Path(name).write_bytes(
        "\n\n".join(each["content"] for each in results).encode(errors="replace")
    )
    is_part = any("next_cursor" in each and not each.get("section_ends") for each in results)
    note = " This is only a part: --all gives the whole." if is_part else ""
    print(terminal.safe(f"Saved the text to {os.path.abspath(name)}.{note}"), file=sys.stderr)


def show(reply: Reply, as_text: Callable[[Reply], str], as_json: bool) -> int:
    """Prints the reply, and returns the exit code."""
    if as_json:
        print(terminal.safe_json(reply))
    elif "error" in reply and "results" not in reply:
        print(terminal.safe(terminal.error_text(reply)), file=sys.stderr)
    else:
        print(terminal.safe(as_text(reply)))
    if reply.get("error", {}).get("code") == Code.INVALID_ARGUMENT:
        return BAD_USAGE
    return int(reply["exit_code"])


def _flags(options: Namespace, parameters: Reply) -> dict[str, object]:
    return {name: getattr(options, name, None) for name in parameters}


def _search_arguments(options: Namespace) -> dict[str, object]:
    are_phrases = all(" " in word.strip() for word in options.words)
    queries = options.words if are_phrases else [" ".join(options.words)]
    return _flags(options, SEARCH_PARAMETERS) | {"queries": queries + options.also}


def _fetch_arguments(options: Namespace) -> dict[str, object]:
    name = "urls" if len(options.targets) > 1 else "url"
    return _flags(options, FETCH_PARAMETERS) | {name: options.targets}


async def _evidence(system: System, options: Namespace) -> Reply:
    try:
        if options.action == "show":
            return await read_evidence(system, options.id)
        reply: Reply = {"exit_code": 0}
        if options.action == "prune":
            days = 0 if options.all else options.older_than
            reply["removed"] = await system.store.ask(
                Prune(None if days is None else days * _DAY_S)
            )
        inventory = await system.store.ask(TakeInventory(int(getattr(options, "limit", 0))))
    except StoreUnavailable as unavailable:
        message = f"The evidence can't be reached: {unavailable}."
        error = {"code": "store_unavailable", "message": message, "retryable": False}
        return {"exit_code": 1, "error": error}
    except Exception as error:
        return compact(error_fields(error))
    reply |= {"items": inventory.items, "bytes": inventory.size}
    if options.action == "list":
        reply["evidence"] = [
            compact(
                {
                    "evidence_id": item.id,
                    "kind": "page" if item.url else "search",
                    "url": item.url,
                    "title": item.title,
                    "bytes": item.size,
                    "fetched_at": iso_moment(item.fetched_at),
                }
            )
            for item in inventory.newest
        ]
    return reply
