"""Finding Chromium, and starting it with no way out but a page's own proxy.

The first that starts in its sandbox is used: WEB_MCP_BROWSER_PATH alone if it is set, else
Playwright's own, then those on PATH, then those in their usual places.
"""

import json
import os
import re
import secrets
import sys
import tempfile
from pathlib import Path

from playwright.async_api import Browser, BrowserType, Error

from odysseus_web_mcp.browser.advice import (
    INSTALL_BROWSER,
    INSTALL_EXTRA,
    INSTALL_LIBRARIES,
    installed_browsers,
    unavailable,
)
from odysseus_web_mcp.browser.messages import Launch
from odysseus_web_mcp.messages.failures import Failure

# The one name that resolves. A page can't guess it, so even a request that got around its proxy
# could reach nothing, not even loopback.
PROXY_HOST = f"proxy-{secrets.token_hex(8)}.invalid"
NO_BYPASS = "<-loopback>"  # or Chromium would reach loopback and link-local addresses directly
# This list replaces Playwright's, so it repeats what we need from that.
_DISABLED_FEATURES = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("DestroyProfileOnBrowserClose", "PaintHolding", "HttpsUpgrades"),
    "HttpsFirstBalancedModeAutoEnable",
    # Traffic of Chromium's own, some of it on a page's behalf and so through that page's proxy.
    *("Translate", "OptimizationHints", "AutofillServerCommunication", "MediaRouter"),
    *("DialMediaRouteProvider", "DnsOverHttpsUpgrade", "NetworkTimeServiceQuerying"),
    *("AimEnabled", "PreconnectToSearch", "LensOverlay"),
    # Each context would start these processes, and never use them.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
)
_SWITCHES = (
    # Chromium asks for its maker's hosts whatever the switches say. Outside a page's context it
    # has only a proxy that can't exist, and no other name or address resolves.
    "--proxy-server=http://nowhere.invalid:1",
    f"--proxy-bypass-list={NO_BYPASS}",
    f"--host-resolver-rules=MAP {PROXY_HOST} 127.0.0.1, MAP * ~NOTFOUND",
    # UDP can't pass through the proxy. The headless shell knows only the second spelling.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-remote-fonts",
    # Nothing is ever looked at, and a software GPU costs memory and time.
    "--disable-gpu",
    "--disable-software-rasterizer",
)
_UNWANTED_DEFAULTS = ("--disable-popup-blocking", "--disable-ipc-flooding-protection")
_SANDBOX_REFUSAL = re.compile(
    "sandboxing failed|No usable sandbox|SUID sandbox helper|Failed to move to new namespace"
)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)


async def launch(chromium: BrowserType, wanted: Launch, scratch: Path) -> tuple[Browser, str]:
    """The first browser that starts in its sandbox. Also returns why that is off, if it is."""
    paths = _find(chromium, wanted.browser_path)
    if sys.platform == "linux" and os.geteuid() == 0:
        path, reason = paths[0], "it does not run as root"
    else:
        complaints: dict[str, str] = {}
        for path in paths:
            try:
                return await _start(chromium, path, wanted, scratch, sandbox=True), ""
            except Error as error:
                complaints[path] = error.message
        lack_sandbox = [path for path in paths if _SANDBOX_REFUSAL.search(complaints[path])]
        if not lack_sandbox:
            raise _did_not_start(paths[0], complaints[paths[0]])
        path, reason = lack_sandbox[0], "this system does not allow it"
    if wanted.needs_sandbox:
        raise unavailable(
            f"The browser's sandbox can't start: {reason}. The user can run the server as an "
            "ordinary user, with a Chrome or Chromium that the system installed, or set "
            "WEB_MCP_BROWSER_SANDBOX=false to run pages' scripts without a sandbox."
        )
    try:
        return await _start(chromium, path, wanted, scratch, sandbox=False), reason
    except Error as error:
        raise _did_not_start(path, error.message) from None


def _did_not_start(path: str, log: str) -> Failure:
    return unavailable(
        f"The browser at {path} did not start ({_reason(log)}). The user can "
        f"run {INSTALL_BROWSER} and {INSTALL_LIBRARIES}, or set WEB_MCP_BROWSER_PATH."
    )


def _find(chromium: BrowserType, chosen: Path | None) -> list[str]:
    if chosen is not None:
        if not chosen.is_file():
            raise unavailable(
                f"WEB_MCP_BROWSER_PATH names {chosen}, which is not a file. "
                f"The user can correct it, or unset it and run {INSTALL_BROWSER}."
            )
        return [str(chosen)]
    paths = list(filter(os.path.isfile, [chromium.executable_path, *installed_browsers()]))
    if paths:
        return paths
    raise unavailable(f"No Chrome, Chromium or Edge was found. The user can run {INSTALL_BROWSER}.")


async def _start(
    chromium: BrowserType, path: str, wanted: Launch, scratch: Path, sandbox: bool
) -> Browser:
    context = await chromium.launch_persistent_context(
        _new_profile(scratch, wanted.ca_bundle),
        executable_path=path,
        headless=True,
        chromium_sandbox=sandbox,
        # As a switch, since a context's own setting misses some kinds of request.
        args=[*_SWITCHES, f"--user-agent={wanted.user_agent}"],
        ignore_default_args=_UNWANTED_DEFAULTS,
        # Crash reports would go to the user's own Chromium folder.
        env={**os.environ, "CHROME_CONFIG_HOME": str(scratch)},
    )
    if context.browser is None:
        raise unavailable(f"Playwright is too old. The user can run {INSTALL_EXTRA} again.")
    for page in context.pages:
        await page.close()
    return context.browser


def _new_profile(scratch: Path, ca_bundle: Path | None) -> Path:
    """No page opens in it. It holds the settings that have no switch, for contexts to inherit."""
    pem = ca_bundle.read_text("ascii", "ignore") if ca_bundle else ""
    preferences = {
        # As the CACertificates policy does: more roots, and every check kept.
        "certificates": {
            "ca_certificates": ["".join(body.split()) for body in _CERTIFICATE.findall(pem)]
        },
        # For these, Chromium starts the user's mail program without asking, even when headless.
        "policy": {"url_blocklist": ["mailto:*", "news:*", "snews:*"]},
    }
    profile = Path(tempfile.mkdtemp(dir=scratch))
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text(json.dumps(preferences))
    return profile


def _reason(log: str) -> str:
    """Chromium's last error line, or else the first line of Playwright's."""
    errors = re.findall(r"\[err\] *(.+)", log)
    return str(errors[-1] if errors else log.partition("\n")[0]).strip()[-200:]
