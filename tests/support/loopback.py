"""Keeps tests, benchmarks and demos away from real search providers and site readers' APIs."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.sites.registry import APIS


class RealProvider(Exception):
    """These settings would let a server reach a provider that is not ours."""


def require_local_providers(env, fake_network=False):
    """The chain must be set, and each provider in it and each reader must have a loopback URL."""
    chain = re.findall(r"\w+", env.get("WEB_MCP_SEARCH_PROVIDER_CHAIN", "").lower())
    if not chain:
        raise RealProvider("Set WEB_MCP_SEARCH_PROVIDER_CHAIN: the default chain is the real one.")
    for name in PROVIDERS.keys() & chain:
        setting = f"WEB_MCP_{name.upper()}_URL"
        url = env.get(setting, "").strip()
        if not ((fake_network or _is_loopback(url)) if url else PROVIDERS[name].needs_url):
            raise RealProvider(f"Point {setting} at loopback, or take {name} out of the chain.")
    if not fake_network and env.get("WEB_MCP_SITE_READERS") != "false":
        for setting in (f"WEB_MCP_{name.upper()}_API_URL" for name in APIS):
            if not _is_loopback(env.get(setting, "")):
                raise RealProvider(f"Point {setting} at loopback, or turn the site readers off.")


def _is_loopback(url):
    host = urlsplit(url).hostname
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
