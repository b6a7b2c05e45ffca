"""Reads YAML into the values that JSON's outline and pointers walk.

An alias shares its anchor's children and is never expanded, so a bomb stays as small as its text.
Several documents count as one array. Scalars stay as typed, and no tag is acted on.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from odysseus_web_mcp.excerpts.blocks import trim_end
from odysseus_web_mcp.excerpts.json_places import Value, escape_key
from odysseus_web_mcp.messages.failures import Code, Failure

_START = re.compile(r"(?:\s|#[^\r\n]*)*+(?:---|%YAML|(?:- +)*[^\s:][^\r\n:]{0,200}:(?:\s|\Z))")
_MAX_DEPTH = 100
_MOST_MERGED = 200_000  # keys that `<<` copies, in all
_INDENT = re.compile(r"(?:\s|- )*+")
_LITERAL = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,17})|-?(?:0|[1-9][0-9]{0,8})\.[0-9]{1,6}")
_NULLS = ("", "~", "null", "Null", "NULL")
_MOST_REPEATED = 2_000_000  # characters that aliases may add to a table


def yaml_root(text: str, warnings: list[str] | None = None) -> Value | None:
    """None unless it is a YAML mapping or sequence. `warnings` is told where broken YAML fails."""
    if not _START.match(text):
        return None
    import yaml

    try:
        documents = _documents(text, yaml.parse(text, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        if warnings is not None and error.problem_mark:
            line = error.problem_mark.line + 1
            warnings.append(f"This is not valid YAML. Line {line}: {error.problem}.")
        return None
    except (yaml.YAMLError, ValueError):
        return None
    if not any(document.children for document in documents):
        return None
    if len(documents) == 1:
        return documents[0]
    return Value("", 0, len(text), is_lines=True, is_list=True, children=_numbered(documents))


def _documents(text: str, events: Any) -> list[Value]:
    import yaml

    # Each open collection, with its anchor and what it holds so far.
    stack: list[tuple[Value, str, list[Value]]] = [(Value("", 0, 0), "", [])]
    anchors: dict[str, Value] = {}
    merged, may_merge = 0, "<<" in text
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        kind = type(event)  # the commonest first: a large file has millions
        if kind is yaml.ScalarEvent:
            value, anchor = Value("", start, end, scalar=event.value), event.anchor
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(stack) > _MAX_DEPTH:
                raise ValueError("nested too deeply")
            column = event.start_mark.column
            if not event.flow_style and column < start:
                indent = text[start - column : start]
                start -= len(indent) if indent.isspace() else 0
            is_list = kind is yaml.SequenceStartEvent
            stack.append((Value("", start, end, is_list=is_list), event.anchor or "", []))
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value, anchor, items = stack.pop()
            value.end = trim_end(text, value.start, end)
            value.children = _numbered(items) if value.is_list else _keyed(items)
            if may_merge and merged < _MOST_MERGED:
                merged += _merge(value)
        elif kind is yaml.AliasEvent:
            value, anchor = replace(anchors.get(event.anchor or "", Value("", start, end))), ""
        else:
            continue
        value.written_at = start if kind is yaml.AliasEvent else value.start
        if anchor:
            anchors[anchor] = value
        stack[-1][2].append(value)
    return [each for each in stack[0][2] if each.children or each.scalar]


def _numbered(items: list[Value]) -> list[Value]:
    for number, item in enumerate(items):
        item.key = str(number)
    return items


def _keyed(items: list[Value]) -> list[Value]:
    for key, value in zip(items[::2], items[1::2], strict=True):
        value.key, value.written_at = key.scalar or "", key.written_at
    return items[1::2]


def _merge(mapping: Value) -> int:
    """Puts in place of `<<` the keys that it names. Returns how many were looked at."""
    own = mapping.children or []
    merge = next((child for child in own if child.key == "<<"), None)
    if merge is None or not merge.children:
        return 0
    keys, seen = {child.key: child for child in own if child is not merge}, 0
    for source in merge.children if merge.is_list else [merge]:
        seen += len(source.children or ())
        if seen > _MOST_MERGED:
            return seen
        for child in source.children or ():
            keys.setdefault(child.key, child)
    mapping.children = list(keys.values())
    return seen


def plain_data(value: Value, done: dict[int, Any]) -> Any:
    """As dicts, lists and strings. What aliases share stays shared, by way of `done`."""
    if value.children is None:
        return value.scalar
    if id(value.children) not in done:
        pairs = {child.key: plain_data(child, done) for child in value.children}
        done[id(value.children)] = list(pairs.values()) if value.is_list else pairs
    return done[id(value.children)]


def yaml_pointers(text: str, offsets: Sequence[int]) -> list[str]:
    """The pointer to what is written at each offset. Empty in a comment, and in other text."""
    root = yaml_root(text)
    own: dict[int, list[Value]] = {}
    pointers = []
    for offset in offsets:
        indent = _INDENT.match(text, offset)
        offset = indent.end() if indent else offset
        line = text[text.rfind("\n", 0, offset) + 1 : offset + 1]
        value, pointer = None if line.lstrip().startswith("#") else root, ""
        while value and value.children:
            if id(value) not in own:
                # What an alias or `<<` brings in was written earlier.
                own[id(value)] = [c for c in value.children if c.written_at >= value.written_at]
            before = bisect_right(own[id(value)], offset, key=lambda child: child.written_at)
            if not before:
                break
            value = own[id(value)][before - 1]
            pointer += f"/{escape_key(value.key)}"
        pointers.append(pointer)
    return pointers


def as_json(text: str, root: Value) -> str:
    """With its aliases written out. A quoted scalar stays a string."""
    room = 4 * len(text) + _MOST_REPEATED

    def expanded(value: Value, depth: int) -> Any:
        nonlocal room
        room -= 4 + len(value.key) + len(value.scalar or "")
        if room < 0 or depth > _MAX_DEPTH:
            message = "This YAML's aliases repeat too much for `sql`. Use `focus` or `find`."
            raise Failure(Code.TOO_LARGE, message)
        if value.children is not None:
            pairs = {child.key: expanded(child, depth + 1) for child in value.children}
            return list(pairs.values()) if value.is_list else pairs
        word = value.scalar or ""
        if text.endswith(("'", '"'), value.start, value.end):
            return word
        if word in _NULLS:
            return None
        return json.loads(word) if _LITERAL.fullmatch(word) else word

    return json.dumps(expanded(root, 0))
