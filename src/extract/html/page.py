"""Reads one HTML page."""

from dataclasses import dataclass

from ...messages.documents import Document, Kind
from . import links, markdown, quality
from .blocks import HEADING, Layout
from .characters import weight
from .main_content import choose_blocks
from .metadata import Metadata, read_metadata
from .parsing import parse
from .streaming import awaiting_reveal, swap_in_segments
from .visibility import Visibility
from .walk import cut_into_blocks

_SKELETON_CHARS = 500


@dataclass(frozen=True, slots=True)
class Survey:
    """All that is needed from the tree, which is by far the largest thing in memory."""

    layout: Layout
    metadata: Metadata
    base: str
    obstacle: quality.Verdict | None


def survey(source: str, url: str) -> Survey:
    tree = parse(source)
    metadata = read_metadata(tree)
    swap_in_segments(tree)
    visibility = Visibility(tree)
    layout = cut_into_blocks(tree, visibility)
    own = quality.own_text(layout)
    if (shown := sum(map(weight, own))) < _SKELETON_CHARS:
        visibility.revealed = awaiting_reveal(tree, visibility.withheld, shown)
        if visibility.revealed:
            layout = cut_into_blocks(tree, visibility)
            own = quality.own_text(layout)
    obstacle = quality.find_obstacle(tree, layout, own, metadata.title)
    return Survey(layout, metadata, links.base_url(tree, url), obstacle)


def read_html(source: str, url: str) -> Document:
    """Raises Failure if the markup is nested too deeply to parse in reasonable time."""
    page = survey(source, url)
    return assemble(page, choose_blocks(page.layout, page.metadata, url), url)


def assemble(page: Survey, kept: list[int], url: str) -> Document:
    layout, metadata = page.layout, page.metadata
    page_links, link_of = links.resolve_links(layout, page.base, url)
    fragments = markdown.heading_fragments(layout)
    main = markdown.write(layout, kept, fragments, link_of)
    full = None
    if len(kept) < len(layout.blocks):
        full = markdown.write(layout, range(len(layout.blocks)), fragments, link_of)
    verdict = page.obstacle or quality.judge_amount(main.content, (full or main).content)
    first_heading = next((block.text for block in layout.blocks if block.kind == HEADING), "")
    return Document(
        kind=Kind.HTML,
        quality=verdict.quality,
        main=main,
        full=full,
        title=metadata.title or first_heading,
        author=metadata.author,
        published=metadata.published,
        links=page_links,
        warnings=(verdict.warning,) if verdict.warning else (),
        refresh_url=links.refresh_target(metadata.refresh, page.base, url),
    )


def warm_up() -> None:
    """Load the model and run every stage once, so that the first real page isn't slower."""
    paragraphs = "<p>A sentence that is long enough to count as text.</p>" * 30
    read_html(f"<nav><a href='/a'>Home</a></nav><h1>Title</h1>{paragraphs}", "https://example.com/")
