"""Accounts align their figures by giving `$`, `)` and `%` cells of their own: `$ | (1,200 | )`."""

from collections.abc import Sequence

_BEFORE = frozenset(["$", "US$", "€", "£", "¥", "₹", "(", "$(", "($"])
_AFTER = frozenset([")", "%", ")%", "%)"])
SIGNS = _BEFORE | _AFTER


def is_one_column(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the rows that use both of two columns hold only a number and its sign."""
    both = [(left, right) for left, right in pairs if left and right]
    return bool(both) and all(
        (left in _BEFORE and not any(map(str.isalpha, right)))
        or (right in _AFTER and left[-1].isdigit())
        for left, right in both
    )
