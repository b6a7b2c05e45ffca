import pytest

from odysseus_web_mcp.extract import kinds
from odysseus_web_mcp.extract.data import plain
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import MB


@pytest.mark.parametrize(
    ("content_type", "head", "limit"),
    [
        ("text/html", b"%PDF-1.7\n", 50 * MB),
        ("application/pdf", b"<html>", 20 * MB),
        ("text/html", b"<p>A PDF starts with %PDF-1.7</p>", 20 * MB),
        ("image/png", b"Not found", 20 * MB),
    ],
)
def test_the_first_bytes_set_the_size_limit(content_type, head, limit):
    assert kinds.body_limit({"content-type": content_type}, head) == limit


def test_media_is_refused_on_its_first_bytes():
    with pytest.raises(Failure, match="audio or video, served as audio/ogg"):
        kinds.body_limit({"content-type": "Audio/Ogg; x=1"}, b"OggS\0\0\0")


def test_one_row_adds_a_kind(monkeypatch):
    row = kinds.Format(
        Kind.JSON, "Zed", "data.plain:read_zed", lambda head: head[:2] == b"Z\0", max_bytes=MB
    )
    zed = Document(Kind.JSON, Quality.GOOD, Text())
    monkeypatch.setattr(plain, "read_zed", lambda body, url: zed, raising=False)
    monkeypatch.setattr(kinds, "FORMATS", (*kinds.FORMATS, row))
    assert read_document(b"Z\0\0\0\0", "text/html", "https://example.com/").kind is Kind.JSON
    assert kinds.body_limit({}, b"Z\0\0\0\0") == MB
    assert "Zed" in kinds.unsupported("a font").message


@pytest.mark.parametrize(
    ("name", "body", "kind"),
    [
        ("export", b'{"id": 1}\r\n \r\n{"id": 2}\r\n', Kind.JSON),
        ("rows.jsonl", b'{"id": 1}\n{"id": 2', Kind.JSON),
        ("tsconfig.json", b'// Saved by hand\n/* {x} */\n{"strict": true,}', Kind.JSON),
        ("server.log", b'{"id": 1}\nStarted.\n', Kind.TEXT),
        ("gone.json", b"Not found", Kind.TEXT),
    ],
)
def test_json_that_is_not_one_strict_value_needs_no_label(name, body, kind):
    assert read_document(body, "text/plain", f"https://example.com/{name}").kind is kind
