"""Reads a web archive (MHTML): a page and its pictures in one MIME message.

Browsers save these, and wikis export them under the name of a Word file.
"""

import email
from dataclasses import replace

from odysseus_web_mcp.extract.data.plain import read_text
from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.messages.documents import Document
from odysseus_web_mcp.text.charset import decode
from odysseus_web_mcp.text.urls import web_url


def page_of(body: bytes) -> tuple[str, str] | None:
    """The archive's first page, and the address that it was saved from."""
    for part in email.message_from_bytes(body.lstrip(b"\xef\xbb\xbf \r\n")).walk():
        content = part.get_payload(decode=True)
        if part.get_content_subtype() in ("html", "xhtml+xml") and isinstance(content, bytes):
            source = decode(content, str(part.get("Content-Type", "")))
            return source, web_url(str(part.get("Content-Location", "")))
    return None


def read_web_archive(body: bytes, url: str) -> Document:
    page = page_of(body)
    if page is None:
        return read_text(decode(body), url)
    document = read_html(page[0], page[1] or url)
    # A saved page is not followed anywhere, and no browser can add to it.
    return replace(document, refresh_url="", needs_script=False, encoding="utf-8")
