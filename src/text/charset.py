"""Turns bytes into text. w3lib reads the declared label, and one call of chardet decides.

A label narrows chardet's choice to itself and Unicode. So valid UTF-8 is read as UTF-8 under any
label, and a body labelled UTF-8 stays UTF-8 in spite of a stray byte.
"""

import re

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What a body without a label may be in. Rarer encodings would only win wrongly on short texts.
_UNLABELLED = (
    *(f"cp{page}" for page in (874, *range(1250, 1259))),
    *(f"iso8859-{part}" for part in (2, 5, 6, 7, 8, 13)),
    *("ascii", "koi8-r", "koi8-u", "utf-32-le", "utf-32-be"),
    *("cp932", "euc_jis_2004", "iso2022_jp_2", "iso2022_jp_ext", "gb18030", "big5hkscs", "cp949"),
    *("cp437", "cp850", "cp852", "cp866", "mac-roman"),  # Excel's MS-DOS and Macintosh CSVs
)
# chardet weighs only a sample. Plain ASCII, with a terminal's colour codes, tells it nothing.
_PLAIN_START = re.compile(rb"(?:[\x01-\x1a\x1c-\x7f]++|\x1b\[)*+")
_SAMPLE_BYTES = 16_384
_CONTEXT_BYTES = 64
# The two encodings of the web's standard that are no character sets. They count as no label.
_NOT_CHARACTER_SETS = ("replacement", "x-user-defined")
# Stored evidence may name its encoding as the web does, where Python means another or none.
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


def decode(body: bytes, content_type: str = "") -> str:
    return decode_as(body, choose_encoding(body, content_type))


def decode_as(body: bytes, encoding: str) -> str:
    """The text without its byte order mark. Bytes that are not valid become U+FFFD."""
    return body.decode(_CODECS.get(encoding, encoding or "utf-8"), "replace").removeprefix("\ufeff")


def choose_encoding(body: bytes, content_type: str = "") -> str:
    """A name for `decode_as`."""
    import chardet  # here, since only workers need it

    label = _declared_label(body, content_type)
    default = label or "utf-8"
    plain = _PLAIN_START.match(body)
    end = plain.end() if plain else 0  # an ASCII body gives no sample, and is read as UTF-8
    found = chardet.detect(
        body[max(0, end - _CONTEXT_BYTES) :] if end < len(body) else b"",
        max_bytes=_SAMPLE_BYTES,
        include_encodings=(*_UNICODE, label) if label else (*_UNICODE, *_UNLABELLED),
        no_match_encoding=default,
        prefer_superset=True,
        compat_names=False,
    )
    return found["encoding"] or default  # chardet names none for what it takes to be binary


def _declared_label(body: bytes, content_type: str) -> str:
    """From the byte order mark, the header, or <meta> or the XML declaration. "" if unknown."""
    from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

    label = (
        read_bom(body)[0]
        or http_content_type_encoding(content_type)
        or html_body_declared_encoding(body)
    )
    return label if label and label not in _NOT_CHARACTER_SETS else ""
