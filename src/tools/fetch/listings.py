"""The views that list the parts of a document: `links` and `outline`."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.inline_links import as_fragment, escape_outline_label, markdown_link
from odysseus_web_mcp.messages.documents import Heading, Link, Text
from odysseus_web_mcp.messages.excerpt_jobs import OutlineJson, RankLinks
from odysseus_web_mcp.tools.fetch.source import Source

_BEST_LINKS = 10
_NO_LINK_MATCHED = "No link matched `focus`, so they are in page order."


def show_links(source: Source, links: Sequence[Link]) -> None:
    source.listed = links
    source.show(Text("\n".join(f"- {markdown_link(link)}" for link in links)))
    if not links:
        source.warnings.append("This document has no links.")


async def rank_listed_links(system: System, source: Source, deadline: float) -> None:
    """With `focus`, the first reply has the best few links, and its cursor gives the rest."""
    reading, links = source.reading, source.listed
    is_first = bool(reading.focus and not reading.resume)
    question = reading.focus if is_first else reading.links_by
    if not (question and links):
        return
    text = Text() if source.document.total_pages else source.document.full or source.document.main
    ranked = await system.extract.ask(RankLinks(deadline, text, tuple(links), question))
    show_links(source, [links[n] for n in dict.fromkeys([*ranked, *range(len(links))])])
    if is_first:
        best = source.listed[: min(_BEST_LINKS, len(ranked))]
        stop = sum(len(f"- {markdown_link(link)}\n") for link in best)
        source.reading = replace(reading, focus="", links_by=question, stop=stop)
    if not ranked:
        source.warnings.append(_NO_LINK_MATCHED)


async def show_json_outline(system: System, source: Source, fragment: str, deadline: float) -> None:
    """The keys of the whole, or of the value that the fragment points to."""
    if (pointer := unquote(fragment)).startswith("/"):
        source.reading = replace(source.reading, pointer=pointer)
    job = OutlineJson(deadline, source.document.main.content, source.reading.pointer)
    source.show(Text(await system.extract.ask(job)))
    if not source.text.content:
        source.warnings.append("There are no keys or items here. Use `focus` or `find`.")


def show_outline(
    source: Source, end: int, unit: str, headings: Sequence[Heading] | None = None
) -> None:
    headings = source.document.main.headings if headings is None else headings
    top = min((heading.level for heading in headings), default=1)
    lines = [
        f"{'  ' * (heading.level - top)}- {escape_outline_label(heading.text)} "
        f"({as_fragment(heading.fragment)}, {size} {unit})"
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
