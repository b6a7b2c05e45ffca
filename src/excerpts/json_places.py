"""Finds places in a JSON text by pointer (RFC 6901).

The standard decoder skips over values, so only the containers on the way to a place are walked.
A file of JSON lines counts as one array, and a damaged line as one item with nothing inside it.
Comments and trailing commas are allowed.
"""

import json
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from odysseus_web_mcp.text.json_shape import (
    BRACKET,
    SKIPPER,
    after_prefix,
    data_lines,
    is_json_lines,
    is_whole,
)

_SEPARATOR = re.compile(r"(?:[\s,:]++|//.*|/\*(?s:.*?)(?:\*/|\Z))*+")
_WORD = re.compile(r""""(?:[^"\\]++|\\.)*+"?|.[^,\]}\n]*""", re.DOTALL)
_BARE_WORD_GOES_ON = re.compile(r"[^\s,\]}/]")
_MAX_DEPTH = 64  # a deeper place is named by its ancestor at this depth
_RECORD_CHARS = 600
_FIRST_SLICE = 1024
_NEAR_CUT = 16  # a number, word or escape that ends this near a slice's end may have been cut


@dataclass(slots=True)
class Value:
    """A value and where it is in the text."""

    key: str
    start: int
    end: int
    is_lines: bool = False  # several top-level values, with no brackets around them
    is_damaged: bool = False  # a line of JSON lines
    listed: list["Value"] = field(default_factory=list)  # the children that an outline shows
    count: int | None = None  # all its children, once an outline has counted them
    # A YAML value is parsed already, and has these.
    children: list["Value"] | None = None
    is_list: bool = False
    scalar: str | None = None
    written_at: int = 0  # where its key is, or else itself. An alias has its anchor's `start`


def value_span(text: str, pointer: str, root: Value | None = None) -> tuple[int, int] | None:
    """Where the value at `pointer` is, or None if there is none."""
    value = find_value(text, pointer, root)
    return (value.start, value.end) if value else None


def pointers_at(text: str, offsets: Sequence[int]) -> list[str]:
    """The pointer to the innermost value at each offset. A key belongs to its value."""
    found = dict.fromkeys(offsets, "")
    pending = [(_root(text), "", sorted(found))]
    while pending:
        parent, pointer, inside = pending.pop()
        first = 0
        for child in children_of(text, parent):
            last = bisect_left(inside, child.end, first)
            if last > first:
                own, path = inside[first:last], f"{pointer}/{escape_key(child.key)}"
                found.update(dict.fromkeys(own, path))
                deeper = [offset for offset in own if offset > child.start]
                if deeper and path.count("/") < _MAX_DEPTH:
                    pending.append((child, path, deeper))
            first = last
            if first == len(inside):
                break
    return [found[offset] for offset in offsets]


def records_at(text: str, offsets: Sequence[int]) -> dict[int, tuple[int, int]]:
    """For each offset that is in a small object, the span of the outermost one."""
    found: dict[int, tuple[int, int]] = {}
    pending = [(_root(text), sorted(offsets), 0)]
    while pending:
        parent, inside, depth = pending.pop()
        if text.startswith("{", parent.start) and parent.end - parent.start <= _RECORD_CHARS:
            found.update(dict.fromkeys(inside, (parent.start, parent.end)))
            continue
        if not inside or depth >= _MAX_DEPTH:
            continue
        for child in children_of(text, parent):
            own = inside[bisect_left(inside, child.start) : bisect_left(inside, child.end)]
            if own:
                pending.append((child, own, depth + 1))
            if child.end > inside[-1]:
                break
    return found


def find_value(text: str, pointer: str, root: Value | None) -> Value | None:
    if pointer[:1] not in ("", "/"):
        return None
    value: Value | None = root or _root(text)
    for token in pointer.split("/")[1:]:
        if value is None:
            break
        key = unescape_key(token)
        matching = (child for child in children_of(text, value) if child.key == key)
        # Of repeated keys the last counts, as in most parsers.
        found = list(islice(matching, 1) if is_array(text, value) else deque(matching, 1))
        value = found[0] if found else None
    return value


def _root(text: str) -> Value:
    if is_json_lines(text):
        return Value("", 0, len(text), is_lines=True)
    start = _next_token(text, after_prefix(text))
    end = _value_end(text, start)
    is_lines = text.startswith(("{", "["), _next_token(text, end))
    return Value("", start, len(text) if is_lines else end, is_lines)


def children_of(text: str, parent: Value) -> Iterator[Value]:
    if not is_container(text, parent):
        return
    if parent.children is not None:
        yield from map(replace, parent.children)  # aliases share them, and an outline marks them
        return
    if parent.is_lines and is_json_lines(text):
        for index, line in enumerate(data_lines(text)):
            yield Value(str(index), *line.span(), is_damaged=not is_whole(line[0]))
        return
    has_keys = not is_array(text, parent)
    position = _next_token(text, parent.start if parent.is_lines else parent.start + 1)
    index = 0
    while position < parent.end and text[position] not in "]}":
        key = str(index)
        if has_keys:
            try:
                key, position = SKIPPER.raw_decode(text, position)
            except (ValueError, RecursionError):
                return
            position = _next_token(text, position)
            if not isinstance(key, str) or position == len(text):
                return
        end = _value_end(text, position)
        yield Value(key, position, end)
        position, index = _next_token(text, end), index + 1


def _value_end(text: str, start: int) -> int:
    end = _strict_value_end(text, start)
    # The decoder would take the start of a damaged or cut number for all of it.
    if end and (text[start] in '[{"' or not _BARE_WORD_GOES_ON.match(text, end)):
        return end
    # It has comments, trailing commas or damage, or is nested too deeply.
    if not text.startswith(("[", "{"), start):
        word = _WORD.match(text, start)
        return word.end() if word else len(text)
    depth = 0
    for token in BRACKET.finditer(text, start):
        depth += bool(token["opens"]) - bool(token["closes"])
        if not depth:
            return token.end()
    return len(text)


def _strict_value_end(text: str, start: int) -> int | None:
    """Decodes a slice, since the decoder counts all the lines before an error to report it."""
    size = _FIRST_SLICE
    while True:
        is_last = start + size >= len(text)
        try:
            end = SKIPPER.raw_decode(text[start : start + size])[1]
            if is_last or end < size - _NEAR_CUT:
                return start + end
        except json.JSONDecodeError as error:
            is_cut = error.pos >= size - _NEAR_CUT or error.msg.startswith("Unterminated")
            if is_last or not is_cut:
                return None
        except RecursionError:
            return None
        size *= 32


def _next_token(text: str, position: int) -> int:
    separator = _SEPARATOR.match(text, position)
    return separator.end() if separator else position


def is_array(text: str, value: Value) -> bool:
    if value.children is not None:
        return value.is_list
    return value.is_lines or text.startswith("[", value.start)


def is_container(text: str, value: Value) -> bool:
    if value.children is not None or value.scalar is not None:
        return value.children is not None
    return value.is_lines or (text.startswith(("[", "{"), value.start) and not value.is_damaged)


def unescape_key(token: str) -> str:
    return token.replace("~1", "/").replace("~0", "~")


def escape_key(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")
