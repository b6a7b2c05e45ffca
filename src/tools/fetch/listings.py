"""The views that list the parts of a document: `links` and `outline`."""

from collections.abc import Sequence

from odysseus_web_mcp.messages.documents import Heading, Link, Text
from odysseus_web_mcp.tools.fetch.source import Source


def show_links(source: Source, links: Sequence[Link]) -> None:
    lines = [f"- [{link.text}]({link.url})" if link.text else f"- {link.url}" for link in links]
    source.show(Text("\n".join(lines)))
    if not links:
        source.warnings.append("This document has no links.")


def show_outline(source: Source, end: int, unit: str) -> None:
    headings = source.document.main.headings
    top = min((heading.level for heading in headings), default=1)
    lines = [
        f"{'  ' * (heading.level - top)}- {heading.text} (#{heading.fragment}, {size} {unit})"
        for heading, size in zip(headings, _section_sizes(headings, end), strict=True)
    ]
    source.show(Text("\n".join(lines)))
    if not headings:
        source.warnings.append("This document has no headings. Use `focus` or `find`.")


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
