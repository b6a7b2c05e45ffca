"""Reading arguments as models type them: strict on meaning, lenient on form."""

import difflib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import StrEnum
from math import inf
from typing import TypeVar

from odysseus_web_mcp.messages.failures import Code, Failure

Choice = TypeVar("Choice", bound=StrEnum)

_TIMEOUT_IGNORED = "`timeout` was ignored: the server's own deadline applies."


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
            if (number := float(str(self._values[name]))).is_integer() and low <= number <= high:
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
        text = str(value).strip().encode(errors="replace").decode()
        if max_chars and len(text) > max_chars:
            raise invalid(
                f"{self.name(name)} takes at most {max_chars} characters, not {len(text):,}."
            )
        return text

    def _refusal(self, name: str, takes: str) -> Failure:
        return invalid(
            f"{self.name(name)} takes {takes}, not {json.dumps(self._values[name])[:60]}."
        )


def _is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())
