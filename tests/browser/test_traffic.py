"""Which requests a page is kept waiting for."""

from unittest.mock import Mock

import pytest

playwright = pytest.importorskip("playwright.async_api")
URL = "http://site.example/"


@pytest.mark.parametrize(
    ("path", "kind", "is_ignored", "at_first", "later"),
    [
        ("data", "fetch", False, (1, True, False), (1, True, False)),
        ("poll", "xhr", False, (1, True, False), (0, False, False)),
        ("data", "fetch", True, (1, False, True), (0, False, True)),
        ("data", "xhr", True, (1, True, False), (1, True, False)),
    ],
)
def test_an_open_request(monkeypatch, path, kind, is_ignored, at_first, later):
    from odysseus_web_mcp.browser import traffic as module

    page, clock = Mock(), Mock()
    monkeypatch.setattr(module, "time", clock)
    traffic = module.Traffic(page)
    handlers = dict(call.args for call in page.on.call_args_list)
    request = Mock(playwright.Request, url=URL + path, resource_type=kind, frame=page.main_frame)
    request.is_navigation_request.return_value = False
    ignored = [request.url] * is_ignored
    clock.monotonic.return_value = 0
    handlers["request"](request)
    assert traffic.take_requests(False, ignored) == at_first
    clock.monotonic.return_value = 1
    assert traffic.take_requests(False, ignored) == later
    handlers["requestfinished"](request)
    assert traffic.is_idle
