"""Gives a style what it inherits. Word, RTF and OpenDocument styles each name one parent."""

from collections.abc import Mapping
from typing import TypeVar

_Text = TypeVar("_Text", str, bytes)
_MAX_ANCESTORS = 20  # a style may be its own


def with_inherited(
    styles: Mapping[_Text, dict[_Text, _Text]], name: _Text, parent_key: _Text
) -> dict[_Text, _Text]:
    """`styles` has each one's own properties, of which `parent_key` names its parent."""
    found: dict[_Text, _Text] = {}
    for _ in range(_MAX_ANCESTORS):
        own = styles.get(name, {})
        found = own | found
        if parent_key not in own:
            break
        name = own[parent_key]
    return found
