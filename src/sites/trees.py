"""Threads whose replies nest."""

from collections.abc import Callable, Iterable, Iterator

from odysseus_web_mcp.text.tolerant import Json


def in_reading_order(
    tops: Iterable[Json], replies_to: Callable[[Json], Iterable[Json]], depth: int
) -> Iterator[tuple[Json, int]]:
    """Each item with its depth, before its replies. No recursion: a thread may be very deep."""
    waiting = [(top, depth) for top in tops][::-1]
    while waiting:
        item, depth = waiting.pop()
        yield item, depth
        waiting += [(reply, depth + 1) for reply in replies_to(item)][::-1]
