"""The command line's arguments."""

import argparse
import math
from contextlib import suppress

from odysseus_web_mcp import __version__
from odysseus_web_mcp.cli.hosts import HOSTS
from odysseus_web_mcp.tools.parameters import FETCH_PARAMETERS, SEARCH_PARAMETERS


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="odysseus-web-mcp",
        description="Web search and fetch for AI assistants. With no command, serves MCP on stdio.",
        epilog="Exit codes: 0 done, 1 failed, 2 a bad argument or setting. "
        "In a checkout, run-web-mcp.sh also takes --install [EXTRAS] and --test.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    search = _command(commands, "search", "search the web")
    search.add_argument(
        "words", nargs="+", help="a query; put -- before it if a word starts with -"
    )
    search.add_argument(
        "--also", action="append", default=[], metavar="QUERY", help="another query, up to two"
    )
    _add_tool_flags(search, SEARCH_PARAMETERS, skip=("queries",))

    fetch = _command(commands, "fetch", "read pages")
    fetch.add_argument("targets", nargs="*", metavar="URL", help="1 to 8 public URLs")
    _add_tool_flags(fetch, FETCH_PARAMETERS, skip=("url", "urls"))
    fetch.add_argument("--all", action="store_true", help="the whole text, however long")
    fetch.add_argument("--output", metavar="FILE", help="save the picture, or else the text")

    evidence = commands.add_parser("evidence", help="list, show or prune stored evidence")
    actions = evidence.add_subparsers(dest="action", required=True)
    listing = _command(actions, "list", "the newest items")
    listing.add_argument("--limit", type=_amount, default=20, help="how many (default 20)")
    _command(actions, "show", "one item, whole").add_argument("id")
    prune = _command(actions, "prune", "remove what is past the size cap, or more")
    extent = prune.add_mutually_exclusive_group()
    extent.add_argument("--older-than", type=_amount, metavar="DAYS", help="and all unused so long")
    extent.add_argument("--all", action="store_true", help="remove everything")

    doctor = _command(commands, "doctor", "check the settings, store, browser and providers")
    doctor.add_argument("--offline", action="store_true", help="make no request")

    config = commands.add_parser("config", help="print the snippet that adds this server to a host")
    config.add_argument("host", type=_host_name, choices=HOSTS)
    return parser


def parse_options(argv: list[str]) -> argparse.Namespace:
    parser = build_parser()
    options, rest = parser.parse_known_args(argv)
    # Words and URLs may stand on either side of a flag.
    loose = getattr(options, "words", getattr(options, "targets", None))
    if rest and (loose is None or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)} (put -- before a word like -this)")
    if loose is not None:
        loose += rest
    return options


def _command(
    commands: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, summary: str
) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
    command.add_argument("--json", action="store_true", help="print JSON")
    return command


def _add_tool_flags(
    command: argparse.ArgumentParser, properties: dict[str, dict[str, str]], skip: tuple[str, ...]
) -> None:
    """The tool checks the values, so that both ways in give the same errors."""
    for name, schema in properties.items():
        if name not in skip:
            action = {"boolean": "store_true", "array": "append"}.get(schema["type"], "store")
            choices = f"[{'|'.join(schema['enum'])}] " if "enum" in schema else ""
            summary = choices + schema.get("description", "")
            command.add_argument(f"--{name.replace('_', '-')}", action=action, help=summary)


def _amount(text: str) -> float:
    with suppress(ValueError):
        value = float(text)
        if math.isfinite(value) and value >= 0:
            return min(value, 1e9)
    raise argparse.ArgumentTypeError(f"takes a number from 0 up, not {text!r}")


def _host_name(text: str) -> str:
    name = text.lower().replace(" ", "-").replace("_", "-")
    return {"vs-code": "vscode", "gemini-cli": "gemini"}.get(name, name)
