"""The data that a framework's scripts carry, as plain values. No script is run.

That is JSON, bare or assigned to a name; Nuxt 3's flat list, whose items point at each other by
index; React's stream of rows, as Next.js's app router sends it; and of any other script that sets
up a state, such as Nuxt 2's, the strings.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborHTMLParser

_DECODER = json.JSONDecoder(strict=False)
_STATE = re.compile(
    r"__(?:NUXT|\w*(?:STATE|DATA|PROPS)|remixContext|sveltekit)\w*\s*=\s*(JSON\.parse\(\s*)?", re.I
)
_PUSHED = re.compile(r'__next_f\.push\(\[\s*1\s*,\s*(?=")')
_ROW = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_ROW_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]{1,8})")
_STRING = re.compile(r"""(?:(?<![\w$])([\w$]{1,40})[:=]\s*)?("(?:[^"\\]++|\\.)*+"?)""", re.DOTALL)
# Half of a pair is no character, and could not be stored.
_SURROGATES = re.compile(
    r"u(?<=\\u)(?:([dD][89abAB]\w\w\\{1,2}u[dD][c-fC-F]\w\w)|[dD][89a-fA-F]\w\w)"
)
_NUXT_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
_MAX_CHARS = 5_000_000


def read_script_data(tree: LexborHTMLParser) -> list[Any]:
    values, pushed = [], []
    left = _MAX_CHARS
    for script in tree.tags("script"):
        code, kind = script.text(), script.attributes.get("type") or ""
        left -= len(code)
        if left < 0:
            break
        code = _SURROGATES.sub(lambda found: found[0] if found[1] else "ufffd", code)
        with suppress(ValueError, RecursionError):
            if kind == "application/json":
                value = _DECODER.decode(code)
                is_flat = script.id == "__NUXT_DATA__" or "data-nuxt-data" in script.attributes
                values.append(_unflattened(value) if is_flat and isinstance(value, list) else value)
            elif "__next_f" in code:
                pushed += [_DECODER.raw_decode(code, x.end())[0] for x in _PUSHED.finditer(code)]
            else:
                values.append(_state(code))
    with suppress(RecursionError):
        values += _stream("".join(pushed).encode(errors="replace"))
    return values


def _state(code: str) -> Any:
    start = _STATE.search(code, 0, 500)
    if start is None:
        return None
    with suppress(ValueError):
        value = _DECODER.raw_decode(code, start.end())[0]
        return _DECODER.decode(value) if start[1] and isinstance(value, str) else value
    return list(_strings(code))


def _strings(code: str) -> Iterator[dict[str, str]]:
    """Each with its key. One that is used twice is passed as an argument, and has none."""
    title = ""
    for key, literal in _STRING.findall(code):
        with suppress(ValueError):
            text = _DECODER.decode(literal)
            if key in ("title", "headline"):
                title = text
            elif len(text) > 100:
                yield {"title": title, key or "content": text}
                title = ""


def _unflattened(items: list[Any]) -> Any:
    done: dict[int, Any] = {}

    def value_at(index: Any) -> Any:
        if not isinstance(index, int) or not 0 <= index < len(items):
            return None
        if index not in done:
            done[index] = None  # for an item that holds itself
            item = items[index]
            if isinstance(item, dict):
                item = {key: value_at(at) for key, at in item.items()}
            elif isinstance(item, list) and len(item) == 2 and item[0] in _NUXT_WRAPPERS:
                item = value_at(item[1])
            elif isinstance(item, list):
                item = [value_at(at) for at in item]
            done[index] = item
        return done[index]

    return value_at(0)


def _rows(stream: bytes) -> Iterator[tuple[str, Any]]:
    """A row is a line of JSON, or a text whose length in bytes comes first."""
    at = 0
    while at < len(stream):
        row = _ROW.match(stream, at)
        if row and row[2]:
            at = row.end() + int(row[2], 16)
            yield row[1].decode(), stream[row.end() : at].decode(errors="replace")
            continue
        at = stream.find(b"\n", at) + 1 or len(stream)
        if row:
            with suppress(ValueError):
                yield row[1].decode(), _DECODER.decode(stream[row.end() : at].decode())


def _stream(stream: bytes) -> list[Any]:
    """The rows, each moved to the first place that refers to it."""
    rows = dict(_rows(stream))

    def resolved(value: Any) -> Any:
        if isinstance(value, str) and value.startswith("$") and len(value) > 1:
            reference = _ROW_REFERENCE.fullmatch(value)
            if reference:
                return resolved(rows.pop(reference[1], None))
            return value[1:] if value[1] == "$" else None
        if isinstance(value, dict):
            return {key: resolved(inner) for key, inner in value.items()}
        return [resolved(inner) for inner in value] if isinstance(value, list) else value

    names = sorted(rows, key=lambda name: (name != "0", isinstance(rows[name], str)))
    return [resolved(rows.pop(name, None)) for name in names]
