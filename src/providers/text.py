"""Providers' strings as plain text on one line."""

import re
from html import unescape

# Controls, surrogates, and the invisible marks that hide or reorder text. The joiners and the
# Thai word break stay: scripts need them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200e\u200f\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\ue000\ue001\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
# Known tags only: in a snippet about code, `Vec<T>` is text.
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|mark|code|kbd|su[bp]|scp|(?:jats|mml):(?!p\b|title|sec)[\w-]+)"
    r"(?:\s[^<>]*)?/?>"
)
_BLOCK_TAG = re.compile(
    r"</?(?:p|br|hr|div|pre|li|[ou]l|h[1-6]|blockquote|img|table|t[rdh]|jats:[\w-]+)"
    r"(?:\s[^<>]*)?/?>"
)


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def without_markup(fragment: str) -> str:
    return unescape(_BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", fragment)))


def cut(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a word where one ends near."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit + 1)
    return text[: space if space > 0 else limit]


def abridge(text: str, limit: int) -> str:
    line = one_line(text)
    return line if len(line) <= limit else cut(line, limit - 1) + "…"
