"""Keeps a source's own words from passing for our marks. Escape a text once, as it enters.

Only what would mislead is escaped, since a reader pays for each backslash: `*`, `_` and a lone
bracket stay as they are.
"""

import re

# The "(" that would make a link, or tildes that would strike. Backslashes typed among them are
# escaped too, so that `unescape` is exact.
_TILDES = re.compile(r"(?<!\\)(?:\\*+~){2,}+")
_FALSE_MARK = re.compile(rf"(?<=\])\\*+\(|{_TILDES.pattern}")
# Our code spans have no space just inside single backticks, so a page's lone one opens none.
CODE_SPAN = r"(?<!`)(?:`(?! )[^`\n]++(?<! )`|(?P<ticks>`{2,20}+)(?!`).+?(?<!`)(?P=ticks))(?!`)"
_FALSE_ADDRESS = re.compile(CODE_SPAN + r"|(?P<mark>(?<=\])\((?=<?(?:https?:|//)))", re.IGNORECASE)
# A heading, a fence, a table row or a page line, also after typed list or quote marks.
_FALSE_LINE = re.compile(
    r"^[ \t]*+(?:(?:[>*+-] |\d{1,9}[.)] ){0,8}"
    r"(?=#{1,6}(?:\s|$)|```+[^`\n]*$|~~~|\|.*\||\[Page \d+\]$)"
    # A line that would make the one above a heading, or a table's header.
    r"|(?!\A)(?=(?:=+|-+|:?-+:? ?\|[-:| ]*)$))",
    re.MULTILINE,
)
_LINE_STARTS = frozenset("#`~|[>*+-0123456789 \t")  # of a single line that _FALSE_LINE may match


def escape(text: str) -> str:
    """Words that hold no link and nothing struck."""
    if "~" not in text and "](" not in text and "]\\" not in text:
        return text
    return _FALSE_MARK.sub(_backslashed, text)


def escape_tildes(text: str) -> str:
    """Half of `escape`, for a web page, whose words arrive in pieces. See `escape_addresses`."""
    return _TILDES.sub(_backslashed, text) if "~" in text else text


def escape_addresses(block: str) -> str:
    """The other half, for a finished block. `E[X](t)` stays, since it may be a formula's TeX."""
    return escape_matches(_FALSE_ADDRESS, block) if "](" in block else block


def escape_matches(pattern: re.Pattern[str], text: str) -> str:
    """Escapes each match of the group `mark`. What else the pattern matches is passed over."""
    return pattern.sub(lambda found: "\\" + found[0] if found["mark"] else found[0], text)


def _backslashed(mark: re.Match[str]) -> str:
    return "\\" + "\\".join(mark[0])


def unescape(text: str) -> str:
    """Undoes `escape`. Real links and struck text stay as they are."""

    def as_typed(mark: re.Match[str]) -> str:
        typed = mark[0][1::2]
        return typed if mark[0] == "\\" + "\\".join(typed) else mark[0]

    return _FALSE_MARK.sub(as_typed, text) if "\\" in text else text


def escape_lines(text: str) -> str:
    """A paragraph in which no line starts another block. Its inline marks stay."""
    if "\n" not in text and text[:1] not in _LINE_STARTS:
        return text
    return _FALSE_LINE.sub(lambda start: start[0] + "\\", text)
