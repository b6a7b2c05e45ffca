"""A cursor holds all that is needed to go on reading, so it outlives the process.

Version 1 is `1.<evidence id>.<fields>.<check>`. Each field is a letter and its value, left out
when it is the default. Later releases must go on reading it.
"""

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from odysseus_web_mcp.messages.excerpts import Reading, View, damaged_cursor
from odysseus_web_mcp.messages.limits import MAX_SQL_CHARS

# In a PDF: a page, and how many of its characters or matches were shown.
PAGE_PLACE = re.compile(r"([0-9]{1,7})_([0-9]{1,12})")
_VERSION = "1"
_MOST_UNPACKED_BYTES = 4 * MAX_SQL_CHARS


def encode_cursor(evidence_id: str, reading: Reading) -> str:
    fields = {
        "r": reading.resume,
        "v": "" if reading.view is View.MAIN else reading.view.value,
        "p": reading.pages,
        "q": _pack(reading.focus),
        "f": _pack(reading.find),
        "e": str(reading.stop or ""),
        "s": reading.since,
        "l": _pack(reading.links_by),
        "j": _pack(reading.pointer),
        "t": _pack_long(reading.sql),
        "o": "1" if reading.with_ocr else "",
        "c": reading.checksum,
        "a": _pack(reading.fragment) if reading.needs_room else "",
    }
    text = ".".join([_VERSION, evidence_id, *(k + value for k, value in fields.items() if value)])
    return f"{text}.{_check(text)}"


def decode_cursor(cursor: str) -> tuple[str, Reading]:
    text, _, check = cursor.rpartition(".")
    try:
        version, evidence_id, *parts = text.split(".")
        if version != _VERSION or check != _check(text):
            raise ValueError
        fields = {part[:1]: part[1:] for part in parts}
        return evidence_id, Reading(
            view=View(fields.get("v", View.MAIN)),
            pages=fields.get("p", ""),
            focus=_unpack(fields.get("q", "")),
            find=_unpack(fields.get("f", "")),
            resume=fields.get("r", ""),
            stop=abs(int(fields.get("e", 0))),
            since=fields.get("s", ""),
            links_by=_unpack(fields.get("l", "")),
            pointer=_unpack(fields.get("j", "")),
            sql=_unpack_long(fields.get("t", "")),
            with_ocr="o" in fields,
            checksum=fields.get("c", ""),
            fragment=_unpack(fields.get("a", "")),
        )
    except (ValueError, zlib.error):
        raise damaged_cursor() from None


def window_start(reading: Reading) -> int:
    if not re.fullmatch(r"[0-9]{0,12}", reading.resume):
        raise damaged_cursor()
    return int(reading.resume or 0)


def parse_evidence_id(text: str) -> str:
    """Takes an id or its `evidence://` URI. The store refuses one that it doesn't know."""
    return re.sub(r"^evidence://|/$", "", text.strip().lower())[:100]


def _check(text: str) -> str:
    return f"{zlib.crc32(text.encode()) & 0xFFFFFF:06x}"


def _pack(text: str) -> str:
    return urlsafe_b64encode(text.encode()).decode().rstrip("=")


def _pack_long(text: str) -> str:
    packed = zlib.compress(text.encode(), 9, -zlib.MAX_WBITS) if text else b""
    return urlsafe_b64encode(packed).decode().rstrip("=")


def _unpack_long(text: str) -> str:
    unpacker = zlib.decompressobj(-zlib.MAX_WBITS)
    return unpacker.decompress(urlsafe_b64decode(text + "=="), _MOST_UNPACKED_BYTES).decode()


def _unpack(text: str) -> str:
    return urlsafe_b64decode(text + "==").decode()
