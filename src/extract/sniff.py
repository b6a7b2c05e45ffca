"""Works out what a body is. The bytes outrank the Content-Type where they leave no doubt."""

import json
import re

from odysseus_web_mcp.extract.charset import decode_as, header_encoding, wide_or_marked_encoding
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.failures import Code, Failure

_HEAD = 8192
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n]+\s*(?:%|\d+\s+\d+\s+obj)")
_SIGNATURES = tuple(
    (re.compile(pattern, re.DOTALL), name)
    for pattern, name in (
        (rb"\x89PNG\r\n", "a PNG image"),
        (rb"\xff\xd8\xff", "a JPEG image"),
        (rb"GIF8[79]a.{0,16}[\x00-\x08]", "a GIF image"),
        (rb"RIFF....WEBP", "a WebP image"),
        (rb"II\*\x00|MM\x00\*", "a TIFF image"),
        (
            rb"RIFF....(?:WAVE|AVI )|OggS\x00|ID3[\x02-\x04]|fLaC\x00|\x1aE\xdf\xa3",
            "audio or video",
        ),
        (rb"\x00...ftyp", "a video or image"),
        (rb"PK\x03\x04", "a ZIP archive (or an Office or EPUB file)"),
        (rb"\xd0\xcf\x11\xe0", "an Office file"),
        (rb"\x1f\x8b\x08|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a", "a compressed archive"),
        (rb"\x7fELF|\x00asm|MZ.\x00", "a program"),
        (rb"wOF[F2](?:\x00|OTTO)", "a font"),
    )
)
_BINARY_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
# What may stand before the root element: declarations, comments and a doctype.
_PROLOGUE = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype\s(?!html)[^\[>]*(?:\[.*?\]\s*)?>)*", re.I | re.DOTALL
)
_ROOT = re.compile(r"<(?:[\w.-]+:)?(!doctype\s+html|[\w.-]+)(?=[\s/>])", re.IGNORECASE)
_HTML_TAG = re.compile(
    r"<(?:html|head|body|title|meta|link|script|style|div|p|h[1-6]|a|b|i|br|span|table|ul|ol|pre"
    r"|img|main|article|section|header|nav|form|iframe|center|font)[\s/>]",
    re.IGNORECASE,
)
_JSON_START = re.compile(r"""\s*(?:\{\s*["}]|\[\s*(?:[-\d"\[\]{]|true|false|null))""")
_MARKDOWN_NAME = re.compile(r"[^?#]*\.(?:md|markdown|mdx)(?:[?#]|$)", re.IGNORECASE)
_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_BINARY_TYPES = ("image/", "audio/", "video/", "font/")
_MARKDOWN_TYPES = {"text/markdown", "text/x-markdown", "application/markdown"}


def looks_like_pdf(head: bytes) -> bool:
    """Whether these first bytes open a PDF. Some junk may come first, as readers allow."""
    if head[:1024].lstrip(b"\xef\xbb\xbf \t\r\n\0").startswith(b"%PDF-"):
        return True
    # Further in, it must be more than a text that quotes the header: binary bytes follow it.
    found = _PDF_HEADER.search(head, 0, 1100)
    if not found or b"<pre" in head[: found.start()] or b"```" in head[: found.start()]:
        return False
    return found.start() < 16 or not head[found.end() : found.end() + 8].isascii()


def sniff(body: bytes, content_type: str, url: str) -> Kind:
    """The kind of a body. Raises a Failure for one that we don't read."""
    if looks_like_pdf(body[:_HEAD]):
        return Kind.PDF
    media_type = re.split(r"[;,\s]", content_type.strip().lower(), maxsplit=1)[0]
    head = _head_as_text(body, content_type, media_type)
    if media_type in _MARKDOWN_TYPES:
        return Kind.HTML if _root(head) == "!doctype" else Kind.MARKDOWN
    if kind := _markup_kind(head, media_type):
        return kind
    if _is_json(body, head, media_type):
        return Kind.JSON
    if media_type in _HTML_TYPES:
        return Kind.HTML
    if media_type == "application/pdf" and b"endobj" in body:
        return Kind.PDF  # one that lost its header
    if _MARKDOWN_NAME.match(url):
        return Kind.MARKDOWN
    if not media_type.startswith("text/") and head.startswith("<"):
        return Kind.HTML if _HTML_TAG.match(head, _prologue_end(head)) else Kind.TEXT
    return Kind.TEXT


def _head_as_text(body: bytes, content_type: str, media_type: str) -> str:
    head = body[:_HEAD]
    name = next((name for pattern, name in _SIGNATURES if pattern.match(head)), "")
    encoding = wide_or_marked_encoding(head) or header_encoding(content_type)
    text = decode_as(head, encoding if encoding.startswith("utf-") else "latin-1")
    odd = len(_BINARY_CHARACTER.findall(text))
    # A few stray control characters don't make a page binary, nor does padding after one.
    allowed = 0 if media_type.startswith(_BINARY_TYPES) else max(2, len(text) // 50)
    if name or (odd > allowed and not _HTML_TAG.search(text, 0, 1024)):
        label = f", served as {media_type[:80]}" if media_type else ""
        raise Failure(
            Code.UNSUPPORTED_CONTENT,
            f"This is {name or 'a binary file'}{label}. web_fetch reads HTML, PDF, text, Markdown,"
            " JSON, XML and feeds: look for a version in one of those, or a page about it.",
        )
    return text.lstrip()


def _prologue_end(head: str) -> int:
    prologue = _PROLOGUE.match(head)
    return prologue.end() if prologue else 0


def _root(head: str) -> str:
    found = _ROOT.match(head, _prologue_end(head))
    return found[1].split()[0].lower() if found else ""


def _markup_kind(head: str, media_type: str) -> Kind | None:
    """The kind that the root element or an XML label settles."""
    root = _root(head)
    if root in ("rss", "feed") or (root == "rdf" and "purl.org/rss" in head):
        return Kind.FEED
    if root in ("!doctype", "html"):
        # A template or a PHP file served as text is source code, though it starts like a page.
        is_source = media_type.startswith("text/") and re.search(r"<\?php|\{%|<%", head)
        return Kind.TEXT if is_source and media_type not in _HTML_TYPES else Kind.HTML
    declared = head.startswith("<?xml")
    if media_type in _HTML_TYPES:
        return Kind.XML if declared and root and not _HTML_TAG.match(f"<{root}>") else None
    return Kind.XML if declared or (media_type.endswith("xml") and head.startswith("<")) else None


def _is_json(body: bytes, head: str, media_type: str) -> bool:
    if "json" in media_type:
        return not head.startswith("<")
    if not _JSON_START.match(head):
        return False
    source = decode_as(body, wide_or_marked_encoding(body))
    try:
        # Only validity matters, so objects are dropped as they are parsed.
        json.loads(source, object_pairs_hook=len, parse_int=len, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
