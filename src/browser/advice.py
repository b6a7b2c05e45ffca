"""The browser's failures, in words that name the way out."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from odysseus_web_mcp.messages.failures import Code, Failure, too_many_redirects

_NAMES_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
)
_MACOS_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def _command(*words: str) -> str:
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return f"`{join(words)}`"


_LAUNCHER = os.environ.get("WEB_MCP_LAUNCHER")
INSTALL_EXTRA = (
    _command(_LAUNCHER, "--install", "render")
    if _LAUNCHER
    else "`pip install playwright` (the `render` extra) in the server's environment"
)
INSTALL_BROWSER = _command(sys.executable, "-m", "playwright", "install", "chromium")
INSTALL_LIBRARIES = _command(sys.executable, "-m", "playwright", "install-deps", "chromium")
INSTALL_BOTH = (
    f"run {INSTALL_EXTRA}, then {INSTALL_BROWSER} unless Chrome, Chromium or Edge is installed"
)
HOW_TO_ENABLE = (
    f"To turn it on, the user can {INSTALL_BOTH}, and restart with WEB_MCP_RENDER_ENABLED=true."
)


def installed_browsers(platform: str = sys.platform) -> list[str]:
    """Chrome, Chromium or Edge: those on PATH, then those where their installers put them."""
    places = []
    if platform == "darwin":
        folders = [Path("/Applications"), Path.home() / "Applications"]
        places = [f / f"{app}.app/Contents/MacOS/{app}" for app in _MACOS_APPS for f in folders]
    elif platform == "win32":
        folders = [Path(os.environ[name]) for name in _WINDOWS_FOLDERS if os.environ.get(name)]
        places = [folder / program for program in _WINDOWS_PROGRAMS for folder in folders]
    on_path = filter(None, map(shutil.which, _NAMES_ON_PATH))
    return [*on_path, *(str(place) for place in places if os.path.isfile(place))]


def unavailable(message: str) -> Failure:
    return Failure(Code.RENDER_UNAVAILABLE, message)


def not_a_page(url: str) -> Failure:
    message = f'{url[:200]} is not an HTML page. Fetch that URL with render "never".'
    return Failure(Code.UNSUPPORTED_CONTENT, message)


def explain_network_error(url: str, host: str, error: str) -> Failure:
    """For a navigation that failed though the proxy let it through, or was never asked."""
    if error == "ERR_TOO_MANY_REDIRECTS":
        return too_many_redirects(url)
    if error.startswith(("ERR_UNSAFE_", "ERR_BLOCKED_", "ERR_UNKNOWN_URL_SCHEME")):
        message = f"The browser won't open {url[:200]} or where it leads ({error})."
        return Failure(Code.BLOCKED_DESTINATION, f"{message} Use another source.")
    if "CERT" in error or "SSL" in error:
        advice = "The site can't be trusted: use another source."
        if error == "ERR_CERT_AUTHORITY_INVALID":
            advice = "If a company root signed it, the user can add that to WEB_MCP_CA_BUNDLE."
        return Failure(Code.TLS_FAILURE, f"No TLS connection to {host} ({error}). {advice}")
    if error == "ERR_RESPONSE_HEADERS_TOO_BIG":
        message = f"{host} sent headers past the browser's limit of 256 KB. Use another source."
        return Failure(Code.TOO_LARGE, message)
    message = f"{host} hung up or sent no whole, valid reply ({error}). Try again later."
    return Failure(Code.CONNECTION_FAILED, message)
