"""The one small cache: a dict that drops its oldest entries to stay within its limits."""

from collections import UserDict
from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(UserDict[Key, Value]):
    """Storing an entry again makes it the newest. Reading it does not."""

    def __init__(
        self, most: int, most_bytes: int = 0, size_of: Callable[[Value], int] = lambda _: 0
    ) -> None:
        super().__init__()
        self._most, self._size_of = most, size_of
        self._room = most_bytes

    def __setitem__(self, key: Key, value: Value) -> None:
        if key in self.data:
            del self[key]
        self.data[key] = value
        self._room -= self._size_of(value)
        while len(self.data) > self._most or self._room < 0:
            del self[next(iter(self.data))]

    def __delitem__(self, key: Key) -> None:
        self._room += self._size_of(self.data.pop(key))
