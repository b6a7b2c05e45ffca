"""The command `odysseus-web-mcp`. With no arguments it serves MCP on stdio."""

import gc
import json
import os
import sys

BAD_USAGE = 2


def main() -> int:
    if sys.argv[1:]:
        from odysseus_web_mcp.cli.parser import run

        return run(sys.argv[1:])
    # Imports make many objects and no garbage: collecting during them wastes a third of the start.
    gc.disable()
    # Where rich happens to be installed, structlog would load it for colours that we never print.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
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
