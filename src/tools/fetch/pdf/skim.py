"""Chooses the pages of a PDF that `view: skim` shows, so that no others are laid out."""

from collections.abc import Sequence

from odysseus_web_mcp.excerpts.views.pages import evenly
from odysseus_web_mcp.messages.documents import Heading

_LEAST_PAGES = 40  # so many are laid out in about a second
_MOST_READ_WHOLE = 200  # with no bookmarks, only the pages themselves show the headings
_CHARS_A_PAGE = 200
_FEW_BOOKMARKS = 3


def pages_to_skim(
    numbers: Sequence[int], bookmarks: Sequence[Heading], window_chars: int
) -> tuple[list[int], tuple[Heading, ...]]:
    """The pages, and the bookmarks to go by. With too few of those, all or evenly spaced ones."""
    most = max(_LEAST_PAGES, window_chars // _CHARS_A_PAGE)
    wanted = set(numbers)
    marks = tuple(mark for mark in bookmarks if mark.offset in wanted)
    if len({mark.offset for mark in marks}) < _FEW_BOOKMARKS:
        return evenly(numbers, most if len(numbers) > _MOST_READ_WHOLE else len(numbers)), ()
    chosen = {numbers[0]}
    for level in sorted({mark.level for mark in marks}):
        pages = {mark.offset for mark in marks if mark.level == level} - chosen
        chosen.update(evenly(sorted(pages), most - len(chosen)))
    return sorted(chosen), marks
