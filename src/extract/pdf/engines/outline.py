"""Walks a PDF's outline over pypdf's objects.

pypdf's own `outline` first loads every named destination in the file, and a book has thousands.
This looks up only those that the outline uses.
"""

from collections.abc import Iterator
from typing import Any

from pypdf import PdfReader

from odysseus_web_mcp.extract.pdf.engines.engine import Bookmark


def entry(dictionary: Any, key: str) -> Any:
    """The value under `key`, with a reference followed; None if there is no such thing."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None


def string(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "ignore")
    return str(value) if isinstance(value, str) else ""


def walk_outline(reader: PdfReader) -> Iterator[Bookmark]:
    root = reader.root_object
    waiting = [(entry(entry(root, "/Outlines"), "/First"), 1)]
    if waiting[0][0] is None:
        return
    named = _named_destinations(root)
    numbers = {
        page.indirect_reference.idnum: number
        for number, page in enumerate(reader.pages, 1)
        if page.indirect_reference
    }
    seen = set()  # a damaged outline may loop
    while waiting:
        item, level = waiting.pop()
        if not isinstance(item, dict) or id(item) in seen:
            continue
        seen.add(id(item))
        waiting += [(entry(item, "/Next"), level), (entry(item, "/First"), level + 1)]
        target = entry(item, "/Dest") or entry(entry(item, "/A"), "/D")
        if isinstance(target, str | bytes) and target in named:
            target = named[target].get_object()
        target = entry(target, "/D") or target
        if isinstance(target, list) and target:
            page = target[0]
            number = page + 1 if isinstance(page, int) else numbers.get(getattr(page, "idnum", 0))
            if number:
                yield Bookmark(level, string(entry(item, "/Title")), number)


def _named_destinations(root: Any) -> dict[str | bytes, Any]:
    """Each name's destination, not yet loaded."""
    named = dict(entry(root, "/Dests") or {})
    waiting = [entry(entry(root, "/Names"), "/Dests")]
    seen = set()
    while waiting:
        node = waiting.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        pairs = entry(node, "/Names") or []
        named.update(zip((name.get_object() for name in pairs[::2]), pairs[1::2], strict=False))
        waiting += [kid.get_object() for kid in entry(node, "/Kids") or []]
    return named
