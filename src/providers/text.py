"""Removes the HTML and Markdown that providers leave in titles and snippets."""

import re
from itertools import dropwhile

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
_MARKDOWN_LINK = re.compile(
    r'!?\[([^\[\]]*)\]\((?:https?:|[/#.])(?:[^()\s]|\([^()\s]*\))*(?: "[^"]*")?\)'
)
_MARKDOWN_MARKS = re.compile(r"(?<!\S)#{1,6} |```\w*|^ *[*>] |(?<=\d)\\(?=\.)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])")


def without_markup(fragment: str) -> str:
    return decode_entities(_BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", fragment)))


def snippet_of(markdown: str, title: str = "") -> str:
    """Plain text from the start of a page's excerpts, less the title that they often open with."""
    text = markdown[:4000]
    for _ in range(2):  # an image may stand inside a link
        text = _MARKDOWN_LINK.sub(r"\1", text)
    text = _EMPHASIS.sub(r"\2", _MARKDOWN_MARKS.sub("", text))
    lines = ["…" if line.strip() == "..." else line.strip() for line in text.split("\n")]
    rest = dropwhile(lambda line: line in ("", "…", title), lines)
    return " ".join(rest).strip() or " ".join(lines)
