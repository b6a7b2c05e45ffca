"""The bundle's entry point, which the host runs with uv."""

import importlib.util
import os
import subprocess
import sys

from odysseus_web_mcp.cli.main import main


def add_playwright_if_wanted():
    """Only for those who turn rendering on: it is larger than all the rest."""
    wanted = os.environ.get("WEB_MCP_RENDER_ENABLED", "").lower() == "true"
    if wanted and not importlib.util.find_spec("playwright"):
        folder = os.path.dirname(os.path.abspath(__file__))
        uv = os.environ.get("UV", "uv")
        command = [uv, "sync", "--quiet", "--inexact", "--extra", "render", "--directory", folder]
        # If this fails, calls that need the browser say so.
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)


add_playwright_if_wanted()
sys.exit(main())
