"""The part of an outline that lists the tables."""

from itertools import islice

from odysseus_web_mcp.excerpts.tables.catalog import typed_tables
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.messages.excerpts import Stored
from odysseus_web_mcp.messages.failures import Failure

_MOST_TABLES = 200


def table_outline(stored: Stored, pointer: str) -> str:
    """Empty if there are none. Each table's warnings stand under it."""
    try:
        tables = [each.facts for each in islice(typed_tables(stored, pointer), _MOST_TABLES + 1)]
    except Failure:  # damaged JSON still has keys to list
        return ""
    lines = []
    for table in tables[:_MOST_TABLES]:
        lines += [f"- {table.summary}", *(f"  - {doubt}" for _, doubt in table.doubts)]
    if len(tables) > _MOST_TABLES:
        lines.append("- … more")
    return escape("\n".join(["Tables, for `sql`:", *lines])) if lines else ""
