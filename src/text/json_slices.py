"""Compact JSON, written and read a slice at a time.

The standard functions keep Python's global lock until they finish. On a record of 20 MB that stops
the event loop, even when they run in another thread.
"""

import json
from collections.abc import Iterator
from typing import Any

_SLICE_CHARS = 65_536
_SLICE_ITEMS = 500
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_DECODE_AT = json.JSONDecoder().raw_decode
_LONGEST_ESCAPE = len("\\u0000")


def encode(value: object) -> bytes:
    """The bytes of compact `json.dumps` in UTF-8. A lone surrogate becomes "?"."""
    return b"".join([piece.encode(errors="replace") for piece in _pieces(value)])


def _pieces(value: object) -> Iterator[str]:
    if isinstance(value, str) and len(value) > _SLICE_CHARS:
        yield '"'
        for start in range(0, len(value), _SLICE_CHARS):
            yield _ENCODE(value[start : start + _SLICE_CHARS])[1:-1]
        yield '"'
    elif isinstance(value, list | tuple) and len(value) > _SLICE_ITEMS:
        for start in range(0, len(value), _SLICE_ITEMS):
            yield ("," if start else "[") + _ENCODE(value[start : start + _SLICE_ITEMS])[1:-1]
        yield "]"
    elif isinstance(value, dict) and len(value) > _SLICE_ITEMS:
        items = list(value.items())
        for start in range(0, len(items), _SLICE_ITEMS):
            some = "".join(_pieces(dict(items[start : start + _SLICE_ITEMS])))
            yield ("," if start else "{") + some[1:-1]
        yield "}"
    elif isinstance(value, dict) and _holds_much(value):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}{_ENCODE(key)}:"
            yield from _pieces(item)
        yield "}"
    else:
        yield _ENCODE(value)


def _holds_much(record: dict[str, object]) -> bool:
    return any(
        len(item) > (_SLICE_CHARS if isinstance(item, str) else _SLICE_ITEMS)
        or (isinstance(item, dict) and _holds_much(item))
        for item in record.values()
        if isinstance(item, str | list | tuple | dict)
    )


def decode(data: bytes) -> Any:
    """Reads what `encode` wrote: there may be no space between the values."""
    return _value_at(data.decode(), 0)[0]


def _value_at(text: str, position: int) -> tuple[Any, int]:
    """The value, and the offset after it. An array's items are each read in one step."""
    if text.startswith('"', position):
        return _string_at(text, position + 1)
    if text.startswith('{"', position):
        record = {}
        while text[position] != "}":
            key, position = _DECODE_AT(text, position + 1)
            record[key], position = _value_at(text, position + 1)
        return record, position + 1
    if text.startswith("[", position) and not text.startswith("[]", position):
        items = []
        while text[position] != "]":
            item, position = _DECODE_AT(text, position + 1)
            items.append(item)
        return items, position + 1
    return _DECODE_AT(text, position)


def _string_at(text: str, position: int) -> tuple[str, int]:
    parts = []
    while position < len(text):
        raw = text[position : position + _SLICE_CHARS]
        last = raw.rfind("\\", -_LONGEST_ESCAPE) + 1
        if len(raw) == _SLICE_CHARS and (last - len(raw[:last].rstrip("\\"))) % 2:
            raw = raw[: last - 1]  # that backslash starts an escape, which must stay whole
        part, end = _DECODE_AT(f'"{raw}"')
        parts.append(part)
        if end <= len(raw) + 1:  # the closing quote was the text's own
            return "".join(parts), position + end - 1
        position += len(raw)
    raise ValueError("a string has no end")
