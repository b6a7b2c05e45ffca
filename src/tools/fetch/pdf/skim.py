"""Chooses the pages of a PDF that `view: skim` shows, so that no others are laid out."""

from collections.abc import Sequence

from odysseus_web_mcp.messages.documents import Heading

_LEAST_PAGES = 40  # so many are laid out in about a second
_CHARS_A_PAGE = 200
_FEW_BOOKMARKS = 3


def pages_to_skim(
    numbers: Sequence[int], bookmarks: Sequence[Heading], window_chars: int
) -> tuple[list[int], tuple[Heading, ...]]:
    """The pages, and the bookmarks to go by. With too few of those, the pages are evenly spaced."""
    most = max(_LEAST_PAGES, window_chars // _CHARS_A_PAGE)
    wanted = set(numbers)
    marks = tuple(mark for mark in bookmarks if mark.offset in wanted)
    if len({mark.offset for mark in marks}) < _FEW_BOOKMARKS:
        return _evenly(numbers, most), ()
    chosen = {numbers[0]}
    for level in sorted({mark.level for mark in marks}):
        pages = {mark.offset for mark in marks if mark.level == level} - chosen
        chosen.update(_evenly(sorted(pages), most - len(chosen)))
    return sorted(chosen), marks


def _evenly(numbers: Sequence[int], count: int) -> list[int]:
    if len(numbers) <= count:
        return list(numbers)
    return [numbers[step * (len(numbers) - 1) // max(1, count - 1)] for step in range(count)]
