"""Chooses a body's encoding in a browser's order, and decodes it as a browser would.

Encodings go by their names in the WHATWG Encoding Standard.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32le"),  # before UTF-16's, which it starts with
    (codecs.BOM_UTF32_BE, "utf-32be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16le"),
    (codecs.BOM_UTF16_BE, "utf-16be"),
)
# On the web these names mean the vendors' supersets, or are spelled differently from Python's.
_CODECS = {
    "big5": "big5hkscs",
    "euc-jp": "euc_jis_2004",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-8859-8-i": "iso8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
# The unlabelled encodings that browsers detect.
_DETECTED = (
    *(f"windows-{page}" for page in (874, *range(1250, 1259))),
    *(f"iso-8859-{part}" for part in (2, 5, 6, 7, 8, 13)),
    *("ibm866", "koi8-u", "shift_jis", "euc-jp", "gb18030", "big5", "euc-kr"),
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"""\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']([\w:.-]+)""")
# Comments and scripts are matched only to be skipped.
_META_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<script\b.*?(?:</script|\Z)|(<meta[\s/][^<>]*)", re.IGNORECASE | re.DOTALL
)
_ATTRIBUTE = re.compile(r"""([\w-]{1,40})\s*=\s*("[^"]*"|'[^']*'|[^\s"']+)""")
_NOT_ASCII = re.compile(rb"[\x80-\xff\x1b]")
_META_SEARCH_BYTES = 65_536  # browsers obey a late <meta> too
_DETECTION_SAMPLE = 65_536


def decode_as(body: bytes, encoding: str) -> str:
    """The text without its byte order mark. Bytes that are not valid become U+FFFD."""
    return body.decode(_CODECS.get(encoding, encoding or "utf-8"), "replace").removeprefix("\ufeff")


def choose_encoding(body: bytes, content_type: str, is_html: bool, host: str = "") -> str:
    """By BOM, header, the document's own label, valid UTF-8, and last by detection.

    `host` is not used.
    """
    if encoding := wide_or_marked_encoding(body):
        return encoding
    if "json" in content_type.partition(";")[0].lower() and _is_mostly_utf8(body):
        return "utf-8"  # JSON has no other (RFC 8259), and some frameworks label all as Latin-1
    for encoding in _labels(body, content_type, is_html):
        # Servers claim UTF-8 by default, and it is the one label that can be checked.
        if encoding != "utf-8" or _is_mostly_utf8(body):
            return encoding
    if body.isascii() and (b"\x1b$B" in body or b"\x1b$@" in body):
        return "iso-2022-jp"
    return "utf-8" if _is_mostly_utf8(body) else _detect(body)


def wide_or_marked_encoding(body: bytes) -> str:
    """The encoding that a byte order mark, or UTF-16's pattern of zero bytes, shows."""
    for bom, encoding in _BOMS:
        if body.startswith(bom):
            return encoding
    head = body[:1024]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) // 4) and min(even, odd) <= len(head) // 100:
        return "utf-16le" if odd > even else "utf-16be"
    return ""


def header_encoding(content_type: str) -> str:
    label = _CHARSET.search(content_type)
    return _standard_name(label[1]) if label else ""


def _labels(body: bytes, content_type: str, is_html: bool) -> Iterator[str]:
    if encoding := header_encoding(content_type):
        yield encoding
    head = body[:_META_SEARCH_BYTES].decode("latin-1")
    own = list(_meta_labels(head)) if is_html else []
    if declaration := _XML_DECLARATION.match(head):
        own.append(declaration[1])
    for encoding in filter(None, map(_standard_name, own)):
        # A label that could be read as ASCII is not in UTF-16, whatever it says.
        yield "utf-8" if encoding.startswith("utf-16") else encoding


def _meta_labels(head: str) -> Iterator[str]:
    for tag in filter(None, _META_TAG.findall(head)):
        values = {name.lower(): value.strip("\"' ") for name, value in _ATTRIBUTE.findall(tag)}
        if "charset" in values:
            yield values["charset"].rstrip("/;")
        elif values.get("http-equiv", "").lower() == "content-type" and (
            label := _CHARSET.search(tag)
        ):
            yield label[1]


def _standard_name(label: str) -> str:
    """The standard name for a label, or "" if it names nothing that we can decode."""
    from webencodings import LABELS

    label = label.strip().lower()
    name: str = LABELS.get(label) or LABELS.get(label.replace("_", "-"), "")
    if not name:
        name = next((known for known, codec in _CODECS.items() if codec == label), "")
    return {"replacement": "", "x-user-defined": "windows-1252"}.get(name, name)


def _is_mostly_utf8(body: bytes) -> bool:
    """Valid UTF-8, apart from a few stray bytes or a last character cut short."""
    if body.isascii():
        return True
    with suppress(UnicodeDecodeError):
        return bool(body.decode())
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(body)
    broken = text.count("\ufffd") - body.count("\ufffd".encode())
    valid = len(text) - len(text.encode("ascii", "ignore")) - broken
    # Legacy East Asian text is valid UTF-8 by chance for up to a third of its characters.
    return valid > 0 and valid >= 2 * broken


def _detect(body: bytes) -> str:
    import chardet

    first = _NOT_ASCII.search(body)
    start = max(0, first.start() - 64) if first else 0
    by_codec = {codecs.lookup(_CODECS.get(name, name)).name: name for name in _DETECTED}
    sample = body[start : start + _DETECTION_SAMPLE]
    found = chardet.detect(sample, include_encodings=by_codec, compat_names=False)["encoding"]
    return by_codec.get(codecs.lookup(found or "cp1252").name, "windows-1252")
