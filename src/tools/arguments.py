"""Reading arguments as models type them: strict on meaning, lenient on form."""

import difflib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from math import inf
from typing import TypeVar

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_QUERY_CHARS, MAX_URL_CHARS
from odysseus_web_mcp.text.characters import without_surrogates

MAX_PHRASE_CHARS = 1000

Choice = TypeVar("Choice", bound=StrEnum)

_TIMEOUT_IGNORED = "`timeout` was ignored: the server's own deadline applies."
_LIMITS = (
    f"The limits are {MAX_URL_CHARS:,} characters for a URL, {MAX_QUERY_CHARS} for a query and "
    f"{MAX_PHRASE_CHARS} for `focus` or `find`."
)
_MOST_CHARS, _MOST_ITEMS = 200_000, 2000  # in one argument
_MOST_NAMES = 100  # more than any tool knows, so one of so many is refused


def invalid(message: str) -> Failure:
    return Failure(Code.INVALID_ARGUMENT, message)


class Arguments:
    """A call's raw arguments, with a checking getter for each type.

    `aliases` maps other tools' names to ours. Our own name wins, and then the first alias.
    """

    def __init__(
        self,
        raw: Mapping[str, object],
        known: Collection[str],
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        aliases = aliases or {}
        for name in raw:
            if name not in known and name not in aliases and name != "timeout":
                close = difflib.get_close_matches(name[:40], known, 1)
                hint = f"Did you mean `{close[0]}`? " if close else ""
                raise invalid(
                    f"Unknown argument `{name[:40]}`. {hint}This tool takes: {', '.join(known)}."
                )
            if _is_huge(raw[name]):
                raise invalid(f"`{name}` is far too long. {_LIMITS}")
        self._values = {name: value for name, value in raw.items() if not _is_blank(value)}
        self._typed_as: dict[str, str] = {}
        for alias, name in aliases.items():
            if self.given(alias) and not self.given(name):
                self._values[name], self._typed_as[name] = self._values[alias], alias
        self.warnings: tuple[str, ...] = (_TIMEOUT_IGNORED,) if self.given("timeout") else ()

    def name(self, name: str) -> str:
        """The argument's name for a message, with the alias that it was given under."""
        alias = self._typed_as.get(name)
        return f"`{alias}` (our `{name}`)" if alias else f"`{name}`"

    def given(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str, max_chars: int | None = None) -> str:
        value = self._values.get(name, "")
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        return self._as_text(name, value, "a string", max_chars)

    def texts(self, name: str, max_chars: int | None = None) -> list[str]:
        value = self._values.get(name, [])
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(ValueError, RecursionError):  # a query such as "[SOLVED] …"
                value = json.loads(value)
        items = value if isinstance(value, list) else [value]
        if len(items) > _MOST_ITEMS:
            raise self._refusal(name, "a shorter list")
        takes = "a string or a list of strings"
        return [self._as_text(name, v, takes, max_chars) for v in items if not _is_blank(v)]

    def choice(self, name: str, choices: type[Choice]) -> Choice | None:
        if not self.given(name):
            return None
        try:
            return choices(str(self._values[name]).strip().lower())
        except ValueError:
            raise self._refusal(name, f"one of {', '.join(choices)}") from None

    def integer(self, name: str, takes: str, low: float = -inf, high: float = inf) -> int | None:
        if not self.given(name):
            return None
        with suppress(ValueError):
            number = float(str(self._values[name]))
            if number.is_integer() and low <= number <= high:
                return int(number)
        raise self._refusal(name, takes)

    def boolean(self, name: str) -> bool:
        spelling = str(self._values.get(name, False)).strip().lower()
        if spelling not in ("true", "false", "1", "0"):
            raise self._refusal(name, "true or false")
        return spelling in ("true", "1")

    def _as_text(self, name: str, value: object, takes: str, max_chars: int | None) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self._refusal(name, takes)
        text = without_surrogates(str(value).strip())
        if max_chars and len(text) > max_chars:
            raise invalid(
                f"{self.name(name)} takes at most {max_chars} characters, not {len(text):,}."
            )
        return text

    def _refusal(self, name: str, takes: str) -> Failure:
        return invalid(
            f"{self.name(name)} takes {takes}, not {json.dumps(self._values[name])[:60]}."
        )


def with_huge_values_cut(raw: Mapping[str, object]) -> dict[str, object]:
    """No more of the arguments than it takes for `Arguments` to give the same answer."""
    kept: dict[str, object] = {}
    for name, value in islice(raw.items(), _MOST_NAMES):
        if _is_huge(value):
            return kept | {name: "x" * (_MOST_CHARS + 1)}
        kept[name] = value
    return kept


def _is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def _is_huge(value: object) -> bool:
    """Whether it is too large even to check on the event loop."""
    pending, chars = [value], 0
    for item in pending:
        if isinstance(item, str):
            chars += len(item)
        elif isinstance(item, list | dict):
            if len(pending) + len(item) > _MOST_ITEMS:
                return True
            pending += [*item, *item.values()] if isinstance(item, dict) else item
    return chars > _MOST_CHARS
