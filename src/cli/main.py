"""The command `odysseus-web-mcp`. With no arguments it serves MCP on stdio."""

import gc
import io
import json
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from odysseus_web_mcp.cli import BAD_USAGE

if TYPE_CHECKING:
    from argparse import Namespace

_INTERRUPTED = 130


def main() -> int:
    # Imports make many objects and no garbage: collecting during them wastes a third of the start.
    gc.disable()
    # Where rich happens to be installed, structlog would load it for colours that we never print.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    if sys.argv[1:]:
        return _run_command(sys.argv[1:])
    import trio

    from odysseus_web_mcp.config.logs import configure_logs
    from odysseus_web_mcp.config.settings import BadSetting, load_settings
    from odysseus_web_mcp.mcp_edge.lifetime import serve_stdio

    try:
        settings = load_settings(os.environ)
    except BadSetting as error:
        line = {"event": "bad_setting", "level": "error", "message": str(error)}
        print(json.dumps(line), file=sys.stderr)
        return BAD_USAGE
    sink = configure_logs(settings.log_level)
    try:
        trio.run(serve_stdio, settings)
    finally:
        sink.close()
    return 0


def _run_command(argv: list[str]) -> int:
    from odysseus_web_mcp.cli.parser import parse_options

    options = parse_options(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace")
    try:
        exit_code = _dispatch(options)
        sys.stdout.flush()
    except* KeyboardInterrupt:
        exit_code = _INTERRUPTED
    except* BrokenPipeError:  # piped into `head`, say
        _discard_output()
        exit_code = 0
    except* OSError as errors:
        error: BaseException = errors
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        print(f"Error: {error}", file=sys.stderr)
        _discard_output()
        exit_code = 1
    return exit_code


def _discard_output() -> None:
    """Or Python would fail on it again, when it flushes at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(options: "Namespace") -> int:
    if options.command == "config":
        from odysseus_web_mcp.cli.hosts import host_snippet

        place, snippet = host_snippet(options.host)
        print(place, file=sys.stderr)
        print(snippet)
        return 0

    import trio

    from odysseus_web_mcp.cli.head_start import run_with_head_start
    from odysseus_web_mcp.config.logs import configure_logs
    from odysseus_web_mcp.config.settings import BadSetting, load_settings

    try:
        settings = load_settings(os.environ)
    except BadSetting as error:
        if options.command != "doctor":
            print(f"Bad setting. {error}", file=sys.stderr)
            return BAD_USAGE
        from odysseus_web_mcp.cli.commands import show
        from odysseus_web_mcp.cli.doctor import Check, report
        from odysseus_web_mcp.cli.terminal import doctor_text

        return show(report([Check("settings", "fail", str(error))]), doctor_text, options.json)
    sink = configure_logs(settings.log_level if settings.log_level == "debug" else "warning")
    try:
        return trio.run(run_with_head_start, settings, options)
    finally:
        sink.close()
