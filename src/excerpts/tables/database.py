"""Puts a document's tables into a SQLite database, which the server keeps for later queries."""

import sqlite3
from contextlib import closing

from odysseus_web_mcp.excerpts.tables.catalog import quoted, typed_tables, with_pointer
from odysseus_web_mcp.messages.excerpts import Database, Reading, Shown, Stored
from odysseus_web_mcp.messages.failures import Code, Failure

_TYPES = {"integer": "INTEGER", "number": "REAL", "date": "TEXT", "text": "TEXT"}
_NO_TABLES = (
    "`sql` found no table here. It reads CSV, sheets, JSON's arrays of objects, and the tables of "
    "pages and documents. Use `focus` or `find`."
)


def connect() -> sqlite3.Connection:
    if not hasattr(sqlite3.Connection, "serialize"):
        message = f"`sql` needs SQLite 3.36, and this Python has {sqlite3.sqlite_version}."
        raise Failure(Code.UNSUPPORTED_CONTENT, f"{message} Install with uv's own Python.")
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.execute("PRAGMA temp_store=MEMORY")  # a worker can write no file
    return connection


def build_database(stored: Stored, reading: Reading) -> Shown:
    shown = Shown(with_pointer(stored.document, reading))
    if shown.reading.fragment:
        shown.warnings.append("The #fragment was not used: `sql` sees all of the tables.")
    tables = []
    with closing(connect()) as connection:
        connection.execute("BEGIN")
        for facts, columns in typed_tables(stored, shown.reading.pointer):
            declared = ", ".join(f"{quoted(each.name)} {_TYPES[each.type]}" for each in columns)
            connection.execute(f"CREATE TABLE {facts.name} ({declared})")
            connection.executemany(
                f"INSERT INTO {facts.name} VALUES ({', '.join('?' * len(columns))})",
                zip(*(column.values for column in columns), strict=True),
            )
            if facts.alias:
                connection.execute(
                    f"CREATE VIEW {quoted(facts.alias)} AS SELECT * FROM {facts.name}"
                )
            tables.append(facts)
        connection.execute("COMMIT")
        if not tables:
            raise Failure(Code.INVALID_ARGUMENT, _NO_TABLES)
        shown.database = Database(connection.serialize(), tuple(tables))
    return shown
