"""Keeps a file's own text from passing for a link, or for words that we marked as struck out."""

import re

_FALSE_MARK = re.compile(r"(?<=\])\(|(?<=~)~")


def escape_inline(text: str) -> str:
    return _FALSE_MARK.sub(r"\\\g<0>", text) if has_inline_marks(text) else text


def has_inline_marks(text: str) -> bool:
    return "](" in text or "~~" in text
