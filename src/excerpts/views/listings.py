"""Writes the text of the views `links` and `outline`."""

import re
from collections.abc import Iterator, Sequence

from odysseus_web_mcp.excerpts.views.inline_links import (
    as_fragment,
    escape_outline_label,
    markdown_link,
)
from odysseus_web_mcp.excerpts.views.link_search import rank_links
from odysseus_web_mcp.messages.documents import Heading, Link, PdfPage, Text

_BEST_LINKS = 10
_HEADING_OR_FENCE = re.compile(r"^(?:(#{1,6}) (.*)|(`{3,}))$", re.MULTILINE)


def list_links(links: Sequence[Link], text: Text, question: str) -> tuple[str, int]:
    """The list, with those that match `question` first, and where the best few of them end."""
    ranked = rank_links(links, text, question) if question else []
    order = dict.fromkeys([*ranked, *range(len(links))])
    lines = [f"- {markdown_link(links[number])}" for number in order]
    return "\n".join(lines), sum(len(line) + 1 for line in lines[: min(_BEST_LINKS, len(ranked))])


def list_headings(headings: Sequence[Heading], end: int, unit: str) -> str:
    top = min((heading.level for heading in headings), default=1)
    return "\n".join(
        f"{'  ' * (heading.level - top)}- {escape_outline_label(heading.text)} "
        f"({as_fragment(heading.fragment)}, {size} {unit})"
        for heading, size in zip(headings, _section_sizes(headings, end), strict=True)
    )


def headings_in(pages: Sequence[PdfPage]) -> Iterator[Heading]:
    for page in pages:
        fence = ""
        for marks, title, ticks in _HEADING_OR_FENCE.findall(page.text):
            if ticks and fence in ("", ticks):
                fence = "" if fence else ticks
            elif marks and not fence:
                yield Heading(len(marks), title, f"page={page.number}", page.number)


def _section_sizes(headings: Sequence[Heading], end: int) -> list[int]:
    """A section runs to the next heading of its own level or above."""
    sizes = []
    later: list[Heading] = []
    for heading in reversed(headings):
        while later and later[-1].level > heading.level:
            later.pop()
        sizes.append(max(1, (later[-1].offset if later else end) - heading.offset))
        later.append(heading)
    return sizes[::-1]
