"""Shortens text to a number of characters or bytes."""

from odysseus_web_mcp.text.characters import one_line


def cut(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a whole word if one ends near the limit."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit + 1)
    return text[: space if space > 0 else limit]


def abridge(text: str, limit: int = 300) -> str:
    """One clean line of at most `limit` characters, with "…" where it was cut."""
    line = one_line(text)
    return line if len(line) <= limit else cut(line, limit - 1) + "…"


def clip(text: str, max_bytes: int) -> str:
    """At most `max_bytes` of UTF-8, with "…" where it was cut."""
    data = text.encode(errors="replace")
    if len(data) <= max_bytes:
        return text
    return data[: max_bytes - 3].decode(errors="ignore").rstrip() + "…" if max_bytes > 3 else ""
