"""Finding Chromium, and starting it with no way out but a page's own proxy."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserType, Error

from .browser_advice import INSTALL_BROWSER, INSTALL_LIBRARIES, browser_on_path, unavailable
from .browser_messages import Launch

NO_BYPASS = "<-loopback>"  # or Chromium would reach loopback and link-local addresses directly
_SWITCHES = (
    # Chromium asks for its maker's hosts whatever the switches say. Outside a page's context it
    # has only a proxy that can't exist, and no name or address resolves but our proxies' own.
    "--proxy-server=http://nowhere.invalid:1",
    f"--proxy-bypass-list={NO_BYPASS}",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP can't pass through the proxy. The headless shell knows only the second spelling.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-remote-fonts",
    # Nothing is ever looked at, and a software GPU costs memory and time.
    "--disable-gpu",
    "--disable-software-rasterizer",
)
_UNWANTED_DEFAULTS = ("--disable-popup-blocking", "--disable-ipc-flooding-protection")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)


async def launch(chromium: BrowserType, wanted: Launch, scratch: Path) -> tuple[Browser, str]:
    """Also returns why the sandbox is off, if it is."""
    path = _find(chromium, wanted.browser_path)
    unsandboxed_because = ""
    if sys.platform == "linux" and os.geteuid() == 0:
        unsandboxed_because = "it does not run as root"
    while True:
        try:
            browser = await _start(chromium, path, wanted, scratch, not unsandboxed_because)
        except Error as error:
            if unsandboxed_because or not _is_sandbox_refusal(error.message):
                raise unavailable(
                    f"The browser at {path} did not start ({_gist(error.message)}). The user can "
                    f"run {INSTALL_BROWSER} and {INSTALL_LIBRARIES}, or set WEB_MCP_BROWSER_PATH."
                ) from None
            unsandboxed_because = "this system does not allow it"
        else:
            return browser, unsandboxed_because


def _find(chromium: BrowserType, chosen: Path | None) -> str:
    if chosen is not None:
        if not chosen.is_file():
            raise unavailable(
                f"WEB_MCP_BROWSER_PATH names {chosen}, which is not a file. "
                f"The user can correct it, or unset it and run {INSTALL_BROWSER}."
            )
        return str(chosen)
    if os.path.isfile(chromium.executable_path):
        return chromium.executable_path
    if path := browser_on_path():
        return path
    raise unavailable(f"No Chromium was found. The user can run {INSTALL_BROWSER}.")


async def _start(
    chromium: BrowserType, path: str, wanted: Launch, scratch: Path, sandbox: bool
) -> Browser:
    options: dict[str, Any] = {
        "executable_path": path,
        "headless": True,
        "chromium_sandbox": sandbox,
        # As a switch too, since a context's own setting misses some kinds of request.
        "args": [*_SWITCHES, f"--user-agent={wanted.user_agent}"],
        "ignore_default_args": _UNWANTED_DEFAULTS,
        # Crash reports would go to the user's own Chromium folder.
        "env": {**os.environ, "CHROME_CONFIG_HOME": str(scratch)},
    }
    if wanted.ca_bundle is None:
        return await chromium.launch(**options)
    profile = _profile_trusting(wanted.ca_bundle, scratch)
    context = await chromium.launch_persistent_context(profile, **options)
    if context.browser is None:
        raise unavailable("WEB_MCP_CA_BUNDLE needs a newer Playwright. The user can upgrade it.")
    return context.browser


def _profile_trusting(ca_bundle: Path, scratch: Path) -> Path:
    """The preference behind Chromium's CACertificates policy: more roots, and every check kept."""
    pem = ca_bundle.read_text("ascii", "ignore")
    roots = ["".join(body.split()) for body in _CERTIFICATE.findall(pem)]
    preferences = scratch / "profile" / "Default" / "Preferences"
    preferences.parent.mkdir(parents=True, exist_ok=True)
    preferences.write_text(json.dumps({"certificates": {"ca_certificates": roots}}))
    return scratch / "profile"


def _is_sandbox_refusal(log: str) -> bool:
    signs = (
        "sandboxing failed|No usable sandbox|SUID sandbox helper|Failed to move to new namespace"
    )
    return re.search(signs, log) is not None


def _gist(log: str) -> str:
    """Chromium's last complaint, or else the first line of Playwright's."""
    complaints = re.findall(r"\[err\] *(.+)", log)
    return str(complaints[-1] if complaints else log.partition("\n")[0]).strip()[-200:]
