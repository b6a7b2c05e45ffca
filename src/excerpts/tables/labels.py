"""Finds the labels for which WHERE or GROUP BY would miss rows, and so give too small a sum."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from odysseus_web_mcp.text.clipping import abridge

_MOST_LABELS = 1000  # with more, it is free text


def label_doubts(cells: Sequence[str], is_first: bool) -> Iterator[str]:
    """Each goes on from the column's name."""
    counts = Counter(cells)
    empty = counts.pop("", 0)
    # Reports and pivot tables name a group in its first row only.
    is_grouped = is_first and empty > 1 and cells[0] and 4 * empty > len(cells)
    if is_grouped and set(counts.values()) == {1}:
        yield (
            f"is empty in {empty:,} rows, which may belong to the label above them. "
            "WHERE and GROUP BY don't count them with it."
        )
    if len(counts) > _MOST_LABELS:
        return
    spellings: dict[str, str] = {}
    for label in counts:
        other = spellings.setdefault(unicodedata.normalize("NFKC", label).lower(), label)
        if other != label:
            is_ascii = (other + label).isascii()  # lower() knows no other letters
            yield (
                f"has both '{abridge(other, 30)}' and '{abridge(label, 30)}'. "
                f"To count them as one, use {'lower()' if is_ascii else 'IN or replace()'}."
            )
            return
