"""Keeps what was worked out from a long text, since one `find` is usually followed by another.

A worker that grows is replaced, so little is held. A text is known by its length and its hash,
which has 64 bits and a random key. A result is kept pickled, where one accent doesn't double it.
"""

import pickle
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.text.recent import Recent

Options = ParamSpec("Options")
Result = TypeVar("Result")

_SHORTEST_CHARS = 100_000
_MOST_BYTES = 20 * MB
_MOST_RESULTS = 64
_UNCHANGED = b""

_results = Recent[Hashable, bytes](_MOST_RESULTS, _MOST_BYTES, len)


def remembered(
    step: Callable[Concatenate[str, Options], Result],
) -> Callable[Concatenate[str, Options], Result]:
    """For a pure function whose first argument is a text."""

    @wraps(step)
    def run(text: str, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        if not _SHORTEST_CHARS <= len(text) <= _MOST_BYTES // 2:
            return step(text, *args, **kwargs)
        key = step, len(text), hash(text), args, tuple(kwargs.items())
        if key in _results:
            kept = _results[key] = _results.pop(key)
            return cast(Result, text if kept == _UNCHANGED else pickle.loads(kept))
        result = step(text, *args, **kwargs)
        _results[key] = _UNCHANGED if result == text else pickle.dumps(result)
        return result

    return run
