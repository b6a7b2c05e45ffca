"""The live runner's tables, which no test can try on the web."""

import os

from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.sites.registry import ROUTES
from tests import live_20_cases as runner
from tests.sites.live_pages import LIVE, LIVE_LINKED, loopback, reader_of

READERS = {route.via for route in ROUTES if route.read or route.rewrite}


def readers_in(pages, linked):
    return {reader_of(url) for url, _ in pages} | {reader for reader, _, _ in linked}


def test_every_reader_has_a_page():
    assert readers_in(*loopback("http://127.0.0.1:1")) == READERS
    assert readers_in(LIVE, LIVE_LINKED) == READERS - {"dropbox", "sharepoint"}


def test_every_provider_is_asked_if_it_can_be():
    env = {"WEB_MCP_ENV_FILE": os.devnull, "SERPER_API_KEY": "secret"}
    assert PROVIDERS.keys() - set(runner.usable_providers(env)) == {"searxng", "brave"}
    assert all(runner.provider_searches(provider) for provider in PROVIDERS.values())


def test_the_page_itself_does_not_pass_for_its_reader():
    reply = {"exit_code": 0, "evidence_id": "e", "content": "Hi", "content_quality": "partial"}
    arguments = {"url": "https://x.com/a/status/1"}
    assert "the page itself" in runner.reader_fault(reply, arguments, "Hi")
    assert runner.reader_fault(reply | {"via": "x"}, arguments, "Hi") == ""


def test_a_reader_whose_second_request_fails_does_not_pass():
    reply = {"exit_code": 0, "evidence_id": "e", "content": "Hi", "via": "gitlab"}
    reply["warnings"] = ["Some comments are missing: it answered HTTP 401."]
    arguments = {"url": "https://gitlab.com/g/p/-/issues/1"}
    assert "HTTP 401" in runner.reader_fault(reply, arguments, "Hi")
