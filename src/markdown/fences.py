"""Writes code as a Markdown block."""

import re

_LONG_RUN = re.compile("`{3,}")


def fenced(text: str, language: str = "") -> str:
    """The fence is longer than any in `text`, so that nothing there can close it."""
    fence = "`" * max((len(run) + 1 for run in _LONG_RUN.findall(text)), default=3)
    return f"{fence}{language}\n{text}\n{fence}"
