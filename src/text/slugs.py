"""Makes the #fragment of a heading that has none of its own."""

import re
import unicodedata
from collections.abc import Callable

_NOT_A_WORD = re.compile(r"[^\w -]")


def slug(heading: str) -> str:
    """The fragment that GitHub would give it."""
    # Vowel signs are not \w, but Thai and Hindi words need them.
    kept = _NOT_A_WORD.sub(lambda m: m[0] if unicodedata.category(m[0])[0] == "M" else "", heading)
    return kept.lower().replace(" ", "-") or "section"


def unique_slug(name: str, is_taken: Callable[[str], bool], repeats: dict[str, int]) -> str:
    """`name`, or else name-1, name-2… `repeats` holds the last number used for each name."""
    fragment = name
    while is_taken(fragment):
        repeats[name] = repeats.get(name, 0) + 1
        fragment = f"{name}-{repeats[name]}"
    return fragment
