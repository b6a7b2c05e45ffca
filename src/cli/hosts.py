"""The snippet that adds this server to each host. Hosts start it anywhere, with a bare PATH."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from odysseus_web_mcp.providers.registry import PROVIDERS

NAME = "odysseus-web"
_PACKAGE = "odysseus-web-mcp"

HOSTS = {
    "claude-code": "Run this once:",
    "claude-desktop": "Merge this into claude_desktop_config.json (Settings, Developer):",
    "codex": "Add this to ~/.codex/config.toml:",
    "cursor": "Merge this into ~/.cursor/mcp.json:",
    "vscode": "Merge this into .vscode/mcp.json:",
}


def host_snippet(host: str) -> tuple[str, str]:
    """Where it goes, and the snippet. It never holds a key."""
    command, *args = own_command()
    entry = {"command": command, "args": args}
    match host:
        case "claude-code":
            join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
            snippet = f"claude mcp add --scope user --transport stdio {NAME} -- "
            snippet += join([command, *args])
        case "codex":
            # Codex passes on only the variables that are named. JSON's strings are TOML's too.
            keys = [key for provider in PROVIDERS.values() for key in provider.key_settings]
            table = entry | {"env_vars": keys, "startup_timeout_sec": 30}
            lines = [f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in table.items()]
            snippet = "\n".join([f"[mcp_servers.{NAME}]", *lines])
        case "vscode":
            snippet = json.dumps({"servers": {NAME: {"type": "stdio"} | entry}}, indent=2)
        case _:
            snippet = json.dumps({"mcpServers": {NAME: entry}}, indent=2)
    return HOSTS[host], snippet


def own_command() -> list[str]:
    if launcher := os.environ.get("WEB_MCP_LAUNCHER"):
        return [launcher]
    # uvx runs us from a cache that may be cleared: name the source instead.
    uvx, source = shutil.which("uvx"), _installed_from()
    if uvx and source and any(part.startswith("archive-v") for part in Path(sys.prefix).parts):
        return [os.path.abspath(uvx), "--from", source, _PACKAGE]
    if script := shutil.which(_PACKAGE, path=os.path.dirname(sys.executable)):
        return [os.path.abspath(script)]
    return [sys.executable, "-P", "-m", "odysseus_web_mcp"]


def _installed_from() -> str:
    try:
        origin = json.loads(metadata.distribution(_PACKAGE).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    return ("git+" if "vcs_info" in origin else "") + str(origin.get("url", _PACKAGE))
