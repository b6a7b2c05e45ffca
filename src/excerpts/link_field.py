"""Fits a page's links into a reply's `links` field."""

from collections.abc import Iterable, Sequence
from itertools import islice

from odysseus_web_mcp.excerpts.views.windows import json_size
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.messages.excerpts import Budget
from odysseus_web_mcp.text.clipping import clip

MAX_LINKS = 15
FIELD_BYTES = len(',"links":[]')
LEAST_CONTENT_BYTES = 150
_TEXT_BYTES = 100


def fitting_links(links: Sequence[Link], indexes: Iterable[int], room: int) -> list[Link]:
    chosen: dict[int, Link] = {}
    room -= FIELD_BYTES
    for index in islice(indexes, 4 * MAX_LINKS):
        link = Link(links[index].url, clip(links[index].text, _TEXT_BYTES))
        if index not in chosen and _entry_bytes(link) <= room:
            chosen[index] = link
            room -= _entry_bytes(link)
            if len(chosen) == MAX_LINKS:
                break
    return list(chosen.values())


def beside_links(budget: Budget, links: Sequence[Link], indexes: Iterable[int]) -> Budget:
    """What is left for the content, once these links have their share."""
    if budget.json_bytes is None:
        return budget
    chosen = fitting_links(links, indexes, budget.link_bytes)
    taken = FIELD_BYTES + 1 + sum(map(_entry_bytes, chosen)) if chosen else 0
    return Budget(budget.chars, max(budget.json_bytes - taken, LEAST_CONTENT_BYTES))


def _entry_bytes(link: Link) -> int:
    text_bytes = len(',"text":""') + json_size(link.text) if link.text else 0
    return len('{"url":""},') + json_size(link.url) + text_bytes
