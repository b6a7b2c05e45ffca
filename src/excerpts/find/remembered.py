"""Keeps what was worked out from a long text, since one `find` is usually followed by another.

Each call brings a new copy of its text, so texts are compared by value.
"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from odysseus_web_mcp.messages.limits import MB

Options = ParamSpec("Options")
Result = TypeVar("Result")

_SHORTEST_CHARS = 100_000
_MOST_BYTES = 32 * MB  # half of the growth at which a worker is replaced


class _Entry(NamedTuple):
    step: object
    text: str
    result: Any


_entries: list[_Entry] = []  # oldest first


def remembered(
    step: Callable[Concatenate[str, Options], Result],
) -> Callable[Concatenate[str, Options], Result]:
    """For a pure function of a text, whose result is a text or is small."""

    @wraps(step)
    def run(text: str, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        if len(text) < _SHORTEST_CHARS:
            return step(text, *args, **kwargs)
        key = step, args, kwargs
        text = _held_copy(text)
        for entry in _entries:
            if entry.text is text and entry.step == key:
                return cast(Result, entry.result)
        result = step(text, *args, **kwargs)
        _entries.append(_Entry(key, text, text if result == text else result))
        result = _entries[-1].result
        while sum(map(sys.getsizeof, _held_texts())) > _MOST_BYTES:
            del _entries[0]
        return result

    return run


def _held_copy(text: str) -> str:
    return next((held for held in _held_texts() if held == text), text)


def _held_texts() -> list[str]:
    values = (value for entry in _entries for value in (entry.text, entry.result))
    return list({id(value): value for value in values if isinstance(value, str)}.values())
