"""Reads YAML into the values that JSON's outline and pointers walk.

An alias shares its anchor's children and is never expanded, so a bomb stays as small as its text.
Several documents count as one array. Scalars stay as typed, and no tag is acted on.
"""

import re
from dataclasses import replace
from typing import Any

from odysseus_web_mcp.excerpts.json_places import Value

_START = re.compile(r"(?:\s|#[^\r\n]*)*+(?:---|%YAML|(?:- +)*[^\s:][^\r\n:]{0,200}:(?:\s|\Z))")
_MAX_DEPTH = 100
_MOST_MERGED = 200_000  # keys that `<<` copies, in all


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
    return Value("", 0, len(text), is_list=True, children=_numbered(documents))


def _documents(text: str, events: Any) -> list[Value]:
    import yaml

    # Each open collection, with its anchor and what it holds so far.
    stack: list[tuple[Value, str, list[Value]]] = [(Value("", 0, 0), "", [])]
    anchors: dict[str, Value] = {}
    merged = 0
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        column = event.start_mark.column
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > _MAX_DEPTH:
                raise ValueError("nested too deeply")
            if not event.flow_style and column < start:
                indent = text[start - column : start]
                start -= len(indent) if indent.isspace() else 0
            is_list = isinstance(event, yaml.SequenceStartEvent)
            stack.append((Value("", start, end, is_list=is_list), event.anchor or "", []))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            value, anchor, items = stack.pop()
            value.end = end
            value.children = _numbered(items) if value.is_list else _keyed(items)
            if merged < _MOST_MERGED:
                merged += _merge(value)
        elif isinstance(event, yaml.ScalarEvent):
            value, anchor = Value("", start, end, scalar=event.value), event.anchor or ""
        elif isinstance(event, yaml.AliasEvent):
            value, anchor = replace(anchors.get(event.anchor or "", Value("", start, end))), ""
        else:
            continue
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
        value.key = key.scalar or ""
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
