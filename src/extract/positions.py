"""Carries raised, lowered and struck runs through a reader as plain text, until a line is whole.

Only then can the marks be written: they depend on the text before a run, and a file may store one
exponent as several runs.
"""

import re

from odysseus_web_mcp.markdown.marks import lowered, raised, struck

# Noncharacters, which Unicode keeps for such private use.
RAISED, LOWERED, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_ANY = f"[{RAISED}{LOWERED}{_END}]"
_RUNS = re.compile(f"([{RAISED}{LOWERED}])(?:{_END}\\1|(?!{_ANY}).)*+{_END}?")
_LONGEST_CONTEXT = 20
_HTML_RUN = re.compile(r"(<(su[pb])\b[^<>]*>(?:<[a-z][^<>]*>)*)([^<>]{1,40})(?=<)")


def in_position(text: str, position: str) -> str:
    """`position` is RAISED, LOWERED or empty."""
    return f"{position}{text}{_END}" if position and text else text


def with_html_positions(html: str) -> str:
    """The same HTML, in which the text of each <sup> and <sub> carries its position."""

    def mark(run: re.Match[str]) -> str:
        return run[1] + in_position(run[3], RAISED if run[2] == "sup" else LOWERED)

    return _HTML_RUN.sub(mark, html)


def write_positions(text: str) -> str:
    def write(runs: re.Match[str]) -> str:
        words = re.sub(_ANY, "", runs[0])
        before = text[max(0, runs.start() - _LONGEST_CONTEXT) : runs.start()]
        marked = raised(words, before) if runs[1] == RAISED else lowered(words)
        after = text[runs.end() : runs.end() + 1]
        # "10^6m" would read as one exponent.
        is_open = marked.lstrip().startswith(("^", "_")) and not marked[-1].isspace()
        return f"{marked} " if is_open and after.isascii() and after.isalnum() else marked

    return re.sub(_ANY, "", _RUNS.sub(write, text)) if _END in text else text


def write_strikes(escaped: str, mark: str) -> str:
    """`mark` stands on both sides of each struck run."""
    parts = escaped.split(mark)
    parts[1::2] = map(struck, parts[1::2])
    return "".join(parts)
