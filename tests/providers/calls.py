"""Shorthand for building requests and reading replies."""

import json
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from odysseus_web_mcp.messages.search import ProviderConfig, ProviderReply, Query
from odysseus_web_mcp.providers.registry import PROVIDERS, read_reply
from odysseus_web_mcp.providers.spec import Call

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC).timestamp()
KEY = "secret-key-123"
AGENT = "product/1.0 (https://product.example)"


def call(
    name, text="trio nursery", *, variant="", base_url="", custom_agent=False, key=KEY, **filters
):
    if PROVIDERS[name].needs_url:
        base_url = base_url or "http://searx.example"
    key = key if PROVIDERS[name].key_settings else ""
    config = ProviderConfig(name, base_url, key, AGENT, custom_agent)
    return Call(Query(text, **filters), config, NOW, variant)


def build(name, *text, **options):
    return PROVIDERS[name].build(call(name, *text, **options))


def fields(request):
    """A request's parameters, wherever it carries them."""
    if request.headers.get("Content-Type") == "application/json":
        return json.loads(request.body)
    return dict(parse_qsl(request.body.decode() or urlsplit(request.url).query))


def read(name, body, status=200, headers=None, **options):
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    return read_reply(call(name, **options), ProviderReply(status, headers or {}, body))


def rows(answer):
    return [(hit.title, hit.url, hit.snippet, hit.published) for hit in answer.hits]
