"""Reads the few things from a query's text that SQLite doesn't tell."""

import re
from collections.abc import Iterator

from odysseus_web_mcp.excerpts.blocks import Span

_QUOTED = re.compile(
    r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--.*|/\*(?s:.*?)(?:\*/|\Z)|"(?P<name>(?:[^"]|"")*+)\""""
)
_SUM_OR_BRACKET = re.compile(
    # `WITH total(n) AS (…)` names a table.
    r"(?P<sum>\b(?:sum|avg|total)\s*\((?![^()]*\)\s*as\s*\()(?:\s*distinct\b)?)|[()]",
    re.I,
)


def code_of(sql: str) -> str:
    """The query, with a # for each character of a string or a quoted name, and no comments."""

    def hidden(token: re.Match[str]) -> str:
        return (" " if token[0].startswith(("--", "/*")) else "#") * len(token[0])

    return _QUOTED.sub(hidden, sql)


def with_strict_names(sql: str) -> str:
    """SQLite reads an unknown "name" as a string, but refuses an unknown `name`."""

    def in_backticks(token: re.Match[str]) -> str:
        if token["name"] is None:
            return token[0]
        return " `" + token["name"].replace('""', '"').replace("`", "``") + "` "

    return _QUOTED.sub(in_backticks, sql)


def summed(sql: str) -> Iterator[Span]:
    """The argument of each sum, total and average."""
    opened: list[re.Match[str]] = []
    for token in _SUM_OR_BRACKET.finditer(code_of(sql)):
        if token[0] != ")":
            opened.append(token)
        elif opened:
            opening = opened.pop()
            if opening["sum"]:
                yield opening.end(), token.start()


def is_summed(column: str, sql: str) -> bool:
    name = re.compile(rf"(?<!\w){re.escape(column)}(?!\w)", re.IGNORECASE)
    return any(name.search(sql[start:end]) for start, end in summed(sql))


def is_unquoted_number(column: str, sql: str) -> bool:
    """`sum(2023)` adds up that number, once for each row, and not the column of that name."""
    if not re.fullmatch("[0-9]{4,}", column) or re.search(rf'["`\[]{column}["`\]]', sql):
        return False
    return bool(re.search(rf"(?<![\w.]){column}(?![\w.])", code_of(sql)))
