"""The snippet that adds this server to each host. Hosts start it anywhere, with a bare PATH."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from importlib import metadata
from pathlib import Path

from odysseus_web_mcp.config.settings import setting_names

NAME = "odysseus-web"
_PACKAGE = "odysseus-web-mcp"

HOSTS = {
    "claude-code": "Run this once:",
    "claude-desktop": "Merge this into claude_desktop_config.json (Settings, Developer):",
    "codex": "Add this to ~/.codex/config.toml:",
    "cursor": "Merge this into ~/.cursor/mcp.json:",
    "gemini": "Merge this into ~/.gemini/settings.json:",
    "opencode": "Merge this into ~/.config/opencode/opencode.json:",
    "vscode": "Merge this into .vscode/mcp.json:",
}
_STARTUP_S = 120  # the first start after an upgrade installs packages
_TRUSTED_ROOTS = ["SSL_CERT_FILE", "SSL_CERT_DIR"]


def host_snippet(host: str) -> tuple[str, str]:
    """Where it goes, and the snippet. It names settings, and never holds their values."""
    command, *args = own_command()
    entry: dict[str, object] = {"command": command, "args": args}
    match host:
        case "claude-code":
            snippet = _claude_code_command(entry)
        case "codex":
            snippet = _codex_table(entry)
        case "gemini":
            # Gemini CLI withholds any variable whose name or value looks secret, unless listed.
            env = {name: f"${name}" for name in _settings()}
            snippet = json.dumps({"mcpServers": {NAME: entry | {"env": env}}}, indent=2)
        case "opencode":
            entry = {"type": "local", "command": [command, *args], "timeout": _STARTUP_S * 1000}
            snippet = json.dumps({"mcp": {NAME: entry}}, indent=2)
        case "vscode":
            snippet = json.dumps({"servers": {NAME: {"type": "stdio"} | entry}}, indent=2)
        case _:
            snippet = json.dumps({"mcpServers": {NAME: entry}}, indent=2)
    return HOSTS[host], snippet


def _settings() -> list[str]:
    return [name for name in setting_names({})[0] if name != "WEB_MCP_LAUNCHER"]


def _claude_code_command(entry: dict[str, object]) -> str:
    # Without `alwaysLoad` it hides the tools behind a search, and may not wait for the server.
    server = json.dumps({"type": "stdio", **entry, "alwaysLoad": True})
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join(["claude", "mcp", "add-json", "--scope", "user", NAME, server])


def _codex_table(entry: dict[str, object]) -> str:
    def line(key: str, value: object) -> str:
        return f"{key} = {json.dumps(value, ensure_ascii=False)}"  # these are TOML too

    variables = line("env_vars", _settings() + _TRUSTED_ROOTS)
    return "\n".join(
        [
            f"[mcp_servers.{NAME}]",
            *(line(key, value) for key, value in entry.items()),
            "# Codex waits for a required server. It also won't start if that server fails.",
            line("required", True),
            line("startup_timeout_sec", _STARTUP_S),
            "# Codex passes on only the variables that are named here.",
            textwrap.fill(variables, 100, subsequent_indent="  "),
        ]
    )


def own_command() -> list[str]:
    launcher = os.environ.get("WEB_MCP_LAUNCHER")
    if launcher:
        return [launcher]
    # uvx runs us from a cache that may be cleared: name the source instead.
    uvx, source = shutil.which("uvx"), _installed_from()
    if uvx and source and any(part.startswith("archive-v") for part in Path(sys.prefix).parts):
        return [os.path.abspath(uvx), "--from", source, _PACKAGE]
    script = shutil.which(_PACKAGE, path=os.path.dirname(sys.executable))
    if script:
        return [os.path.abspath(script)]
    return [sys.executable, "-P", "-m", "odysseus_web_mcp"]


def _installed_from() -> str:
    try:
        origin = json.loads(metadata.distribution(_PACKAGE).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    return ("git+" if "vcs_info" in origin else "") + str(origin.get("url", _PACKAGE))
