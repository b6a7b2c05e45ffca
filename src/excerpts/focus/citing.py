"""Gives each run of passages its `[at …]` line."""

from collections.abc import Sequence

from odysseus_web_mcp.excerpts.blocks import NON_SPACE
from odysseus_web_mcp.excerpts.focus.chunks import Passage
from odysseus_web_mcp.excerpts.focus.stitching import Piece
from odysseus_web_mcp.excerpts.places import name_places
from odysseus_web_mcp.messages.excerpts import Places


def places_by_start(
    text: str, passages: Sequence[Passage], places: Places | None
) -> dict[int, str]:
    if not places:
        return {}
    starts = sorted(passage.start for passage in passages)
    blocks = {passage.start: passage.block for passage in passages}
    return dict(zip(starts, name_places(text, starts, places, blocks), strict=True))


def cited(text: str, pieces: Sequence[Piece], names: dict[int, str]) -> list[Piece]:
    """The pieces in page order. Each new place is named before the first text shown for it."""
    result = []
    name, shown_to = "", 0
    for piece in sorted(pieces):
        own = names.get(piece.start, "")
        # A line or a JSON value names where a run starts, so the rest of that run needs no other.
        is_exact = own.startswith("#/") or own.rpartition("#L")[2].isdecimal()
        goes_on = bool(name) and is_exact and not NON_SPACE.search(text, shown_to, piece.start)
        if own and own != name and not goes_on:
            new = [start for start, _ in piece.frame if start >= shown_to]
            result.append(piece._replace(places=(own,), label_at=min([piece.start, *new])))
            name = own
        else:
            result.append(piece)
        shown_to = piece.end
    return result
