"""The outline of a JSON or YAML text: its keys, each with its type, size and pointer."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from odysseus_web_mcp.excerpts.json_places import (
    Value,
    children_of,
    escape_key,
    find_value,
    is_array,
    is_container,
)
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment, escape_outline_label
from odysseus_web_mcp.text.clipping import abridge

_NO_NAME = '""'
_OUTLINE_LINES = 100  # nested values are opened until the outline has this many lines
_MAX_TOP_KEYS = 5000
_MAX_NESTED_KEYS = 40
_PREVIEW_CHARS = 40


def json_outline(text: str, pointer: str = "", root: Value | None = None, levels: int = 8) -> str:
    """The keys under `pointer`, each with its type, size and pointer. An array shows one item."""
    top = find_value(text, pointer, root)
    if top is None:
        return ""
    queue, lines = deque([(top, 0)]), 0
    while queue:
        value, depth = queue.popleft()
        if not is_container(text, value):
            continue
        most = _MAX_NESTED_KEYS if depth else _MAX_TOP_KEYS
        children = children_of(text, value)
        # The documents of one YAML file are seldom alike, as an array's items are.
        is_alike = is_array(text, value) and not (value.is_lines and value.children)
        listed = list(islice(children, 1 if is_alike else most))
        value.count = len(listed) + sum(1 for _ in children)
        if not depth or (lines + len(listed) <= _OUTLINE_LINES and depth < levels):
            value.listed, lines = listed, lines + len(listed)
            queue.extend((child, depth + 1) for child in listed)
    if not top.listed:
        return ""
    return "\n".join([_describe(text, top), *_outline_lines(text, top, pointer, "")])


def _outline_lines(text: str, parent: Value, pointer: str, indent: str) -> Iterator[str]:
    for child in parent.listed:
        path = f"{pointer}/{escape_key(child.key)}"
        label = f"{abridge(child.key, 80) or _NO_NAME}: {_describe(text, child)}"
        yield f"{indent}- {escape_outline_label(label)} ({as_fragment(path)})"
        yield from _outline_lines(text, child, path, indent + "  ")
    more = (parent.count or 0) - len(parent.listed)
    if parent.listed and more:
        yield f"{indent}- … {more:,} more"


def _describe(text: str, value: Value) -> str:
    size = value.end - value.start
    if value.count is not None:
        kind, unit = ("array", "item") if is_array(text, value) else ("object", "key")
        units = unit if value.count == 1 else f"{unit}s"
        return f"{kind}, {value.count:,} {units}, {size:,} chars"
    if value.is_damaged:
        return f"damaged line, {size:,} chars"
    if size <= _PREVIEW_CHARS:
        return abridge(text[value.start : value.end])
    kind = "string" if text[value.start] == '"' or value.scalar else "value"
    return f"{kind}, {size:,} chars"
