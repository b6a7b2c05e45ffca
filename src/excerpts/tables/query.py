"""Runs one SELECT on a document's database, and writes its result as a pipe table."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing

from odysseus_web_mcp.excerpts.tables.database import connect
from odysseus_web_mcp.excerpts.tables.sql_text import (
    code_of,
    is_summed,
    is_unquoted_number,
    with_strict_names,
)
from odysseus_web_mcp.excerpts.tables.sums import as_asked, guard_sums
from odysseus_web_mcp.markdown import tables
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.excerpts import Database, Reading, Shown
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.text.characters import strip_invisible
from odysseus_web_mcp.text.clipping import abridge, clip

MAX_ROWS = 1_000_000
MAX_CHARS = 40_000_000

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_ONLY_SELECT = "`sql` takes one SELECT, and changes nothing."
_MOST_WARNINGS = 6


class _Guard:
    """SQLite's authorizer. It allows only reading, and notes what is read."""

    def __init__(self) -> None:
        self.read: set[tuple[str, str]] = set()
        self.has_refused = False

    def __call__(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            table = (first or "").lower()
            self.read |= {(table, second or ""), (table, "")}
            return sqlite3.SQLITE_OK
        is_function = action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS
        if action in _READING or is_function:
            return sqlite3.SQLITE_OK
        self.has_refused = True
        return sqlite3.SQLITE_DENY


def run_query(database: Database, reading: Reading) -> Shown:
    sql, guard = unicodedata.normalize("NFC", reading.sql), _Guard()  # as the cells are
    code = code_of(sql)
    with closing(_opened(database)) as connection:
        guarded, skipped = guard_sums(connection, sql)
        connection.set_authorizer(guard)
        try:
            connection.execute(f"EXPLAIN {with_strict_names(sql)}").close()
            cursor = connection.execute(guarded)
            if not cursor.description:
                raise _refusal(_ONLY_SELECT, database, sql)
            lines = list(_lines(cursor))
        except (sqlite3.Error, ValueError) as error:
            cause = _ONLY_SELECT if guard.has_refused else _explained(error, sql)
            raise _refusal(cause, database, sql) from None
        except MemoryError:
            message = "The query needs too much memory. Narrow it with WHERE or LIMIT."
            raise Failure(Code.TOO_LARGE, message) from None
        connection.set_authorizer(None)
        _refuse_unquoted_names(sql, connection, guard)
        may_truncate = _divides_integers(code, connection, guard)
    warnings = [
        doubt
        for table in database.tables
        for column, doubt in table.sum_doubts
        if (table.name, column) in guard.read and is_summed(column, sql)
    ]
    warnings += [
        doubt
        for table in database.tables
        for column, doubt in table.doubts
        if (table.name, column) in guard.read
    ]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = ["More columns have warnings. Select fewer to see them."]
    if may_truncate:
        warnings.append(
            "SQLite divides whole numbers with no fraction: 7 / 2 is 3, 7.0 / 2 is 3.5."
        )
    if skipped:
        warnings.insert(0, f"A sum or average left out text, such as '{abridge(skipped[0], 40)}'.")
    text = strip_invisible("\n".join(lines))  # JSON's escapes can spell any character
    return Shown(reading, Text(text), warnings=warnings, rows=len(lines) - 2)


def _opened(database: Database) -> sqlite3.Connection:
    connection = connect()
    connection.deserialize(database.data)
    connection.text_factory = lambda data: data.decode(errors="replace")
    # Their first use declares a table, which the authorizer would take for a write.
    connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CHARS)
    return connection


def _refuse_unquoted_names(sql: str, connection: sqlite3.Connection, guard: _Guard) -> None:
    for table in {table for table, _ in guard.read}:
        for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table]):
            if is_unquoted_number(name, sql):
                message = f'Write "{name}" for the column of that name, or {name}.0 for the number.'
                raise Failure(Code.INVALID_ARGUMENT, message)


def _divides_integers(code: str, connection: sqlite3.Connection, guard: _Guard) -> bool:
    """Whether the query divides, and nothing in it or in its columns has a fraction."""
    if "/" not in code or re.search(r"\b\d+\.|\b(?:real|float|double|avg)\b", code, re.IGNORECASE):
        return False
    is_real = "SELECT 1 FROM pragma_table_info(?) WHERE name = ? AND type = 'REAL'"
    return not any(connection.execute(is_real, column).fetchone() for column in guard.read)


def _lines(cursor: sqlite3.Cursor) -> Iterator[str]:
    header = [_cell(as_asked(column[0])) for column in cursor.description]
    yield from tables.table([header]).split("\n")
    chars = 0
    for count, values in enumerate(cursor, 1):
        line = tables.row(list(map(_cell, values)))
        chars += len(line)
        if count > MAX_ROWS or chars > MAX_CHARS:
            raise Failure(
                Code.TOO_LARGE,
                f"The result is past the limit of {MAX_ROWS:,} rows or {MAX_CHARS:,} characters. "
                "Narrow it with WHERE, GROUP BY or LIMIT.",
            )
        yield line


def _cell(value: object) -> str:
    if isinstance(value, str):
        return escape(value.replace("\r\n", "\n").replace("\r", "\n"))
    if isinstance(value, float):
        return f"{value + 0.0:.15g}"  # as a spreadsheet does: later digits are noise, and so is -0
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def _explained(error: Exception, sql: str) -> str:
    cause = f"`sql` failed: {clip(str(error), 200).rstrip('.')}."
    name = str(error).removeprefix("no such column: ")
    if f'"{name}"' in sql:
        return f"{cause} Double quotes are for names, and single quotes for text."
    if "syntax" in cause:
        return f"{cause} Put a name with spaces, or a keyword, in double quotes."
    return cause


def _refusal(cause: str, database: Database, sql: str) -> Failure:
    """Lists the tables, first those that the query names."""
    words = set(re.findall(r"\w+", sql.lower()))
    listed = sorted(
        database.tables,
        key=lambda table: table.name not in words and not (table.alias and table.alias in sql),
    )
    summaries = "; ".join(table.summary for table in listed[:100])
    more = ' View "outline" has the rest.' if len(summaries) > 1500 else ""
    return Failure(Code.INVALID_ARGUMENT, f"{cause} Tables: {clip(summaries, 1500)}.{more}")
