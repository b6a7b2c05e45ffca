"""Removes the HTML that providers leave in titles and snippets."""

import re

from odysseus_web_mcp.text.characters import decode_entities

# Known tags only: in a snippet about code, `Vec<T>` is text.
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|mark|code|kbd|su[bp]|scp|(?:jats|mml):(?!p\b|title|sec)[\w-]+)"
    r"(?:\s[^<>]*)?/?>"
)
_BLOCK_TAG = re.compile(
    r"</?(?:p|br|hr|div|pre|li|[ou]l|h[1-6]|blockquote|img|table|t[rdh]|jats:[\w-]+)"
    r"(?:\s[^<>]*)?/?>"
)


def without_markup(fragment: str) -> str:
    return decode_entities(_BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", fragment)))
