"""Requests, ready to send."""

import json
from collections.abc import Mapping
from urllib.parse import urlencode

from odysseus_web_mcp.messages.search import ProviderRequest, Query, Vertical
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.spec import Call

# The variant that leaves out what a provider has just refused.
PLAIN = "once:plain"

# DuckDuckGo challenges Firefox's User-Agent where it accepts Chrome's.
_BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/139.0.0.0 Safari/537.36"
)
_SPARE_RESULTS = 5

Fields = Mapping[str, object]  # an empty value means "leave it out"


def api_headers(call: Call, accept: str = "application/json") -> dict[str, str]:
    agent, contact = call.config.user_agent, call.config.contact
    if contact not in agent:
        agent += f" ({contact})"
    return {"User-Agent": agent, "Accept": accept}


def page_headers(call: Call) -> dict[str, str]:
    """For pages made for browsers, which are refused to a client without a browser's headers."""
    agent = call.config.user_agent
    if not call.config.custom_agent:
        agent = f"{_BROWSER} {agent.partition(' ')[0]}".strip()
    locale = locale_of(call.query.language or "en")
    languages = f"{locale.tag},{locale.language};q=0.9" if locale.region else locale.language
    return {  # DuckDuckGo challenges a User-Agent that comes before Accept-Language
        "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Encoding": "identity",  # holds the place: the client puts in what it can decode
        "Accept-Language": languages or "en",
        "User-Agent": agent,
        "Sec-Fetch-Dest": "document",
        "Sec-Fetch-Mode": "navigate",
        "Sec-Fetch-Site": "none",
        "Sec-Fetch-User": "?1",
    }


def endpoint(call: Call, origin: str, path: str) -> str:
    return (call.config.base_url or origin) + path


def given(fields: Fields) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, "", ())}


def get(
    url: str, fields: Fields, headers: Mapping[str, str], unapplied: tuple[str, ...]
) -> ProviderRequest:
    return ProviderRequest(f"{url}?{urlencode(given(fields))}", "GET", headers, b"", unapplied)


def post_json(
    url: str, fields: Fields, headers: Mapping[str, str], unapplied: tuple[str, ...]
) -> ProviderRequest:
    headers = {**headers, "Content-Type": "application/json"}
    return ProviderRequest(url, "POST", headers, json.dumps(given(fields)).encode(), unapplied)


def result_count(query: Query, most: int) -> int:
    """A few more than wanted where the domain lists will cut some."""
    spare = _SPARE_RESULTS if query.include_domains or query.exclude_domains else 0
    return min(query.count + spare, most)


def unapplied(
    query: Query, *verticals: Vertical, language: object, freshness: bool = True
) -> tuple[str, ...]:
    """The arguments lost by a request that serves `verticals` and the filters given as true."""
    lost = {
        "freshness": query.freshness and not freshness,
        "vertical": query.vertical not in (Vertical.GENERAL, *verticals),
        "language": query.language and not language,
    }
    return tuple(name for name, is_lost in lost.items() if is_lost)
