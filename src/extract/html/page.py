"""Reads one HTML page."""

import gc
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.content import quality
from odysseus_web_mcp.extract.html.content.main_content import choose
from odysseus_web_mcp.extract.html.content.model import Model, packaged_model
from odysseus_web_mcp.extract.html.content.stated_text import (
    add_line,
    carried_blocks,
    missing_blocks,
)
from odysseus_web_mcp.extract.html.elements import figures
from odysseus_web_mcp.extract.html.elements import writer as markdown
from odysseus_web_mcp.extract.html.elements.openers import cut_into_blocks
from odysseus_web_mcp.extract.html.meta import links
from odysseus_web_mcp.extract.html.meta.byline import read_byline
from odysseus_web_mcp.extract.html.meta.metadata import Metadata, read_metadata
from odysseus_web_mcp.extract.html.meta.offers import describe_offer, describe_rating
from odysseus_web_mcp.extract.html.meta.paging import find_next_page
from odysseus_web_mcp.extract.html.meta.redirects import script_redirect
from odysseus_web_mcp.extract.html.meta.sources import named_sources
from odysseus_web_mcp.extract.html.walk.blocks import HEADING, Layout
from odysseus_web_mcp.extract.html.walk.parsing import parse
from odysseus_web_mcp.extract.html.walk.sheets import apply_sheets
from odysseus_web_mcp.extract.html.walk.streaming import awaiting_reveal, swap_in_segments
from odysseus_web_mcp.extract.html.walk.visibility import Visibility
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.text.characters import weight
from odysseus_web_mcp.text.urls import web_url

_SKELETON_CHARS = 1000  # a page that shows less may be waiting to reveal its content
_REDIRECT_CHARS = 300  # a page that says more does more than redirect
_MAX_SOURCES = 3
_MAX_SOURCE_CHARS = 300
_LONG_PAGE_BLOCKS = 5000
_WHOLE_TEXT_CHARS = 500  # with this much in JSON-LD, a shell needs no browser


@dataclass(frozen=True, slots=True)
class Survey:
    """All that is needed from the tree, which on a long page is the largest thing in memory."""

    layout: Layout
    metadata: Metadata
    base: str
    obstacle: quality.Verdict | None
    embeds: bool
    next_page: str = ""
    refresh: str = ""  # in the form of a Refresh header
    tree: LexborHTMLParser | None = None  # only a small page's


def survey(source: str, url: str) -> Survey:
    tree = parse(source)
    metadata = read_metadata(tree)
    swap_in_segments(tree)
    apply_sheets(tree.root, is_page=True)
    visibility = Visibility(tree)
    layout = cut_into_blocks(tree, visibility)
    own = quality.own_text(layout)
    shown, withheld = sum(map(weight, own)), visibility.withheld
    if shown >= _SKELETON_CHARS:  # then only the part that holds the title can be the page
        has_title = not withheld or any(block.level == 1 for block in layout.blocks)
        withheld = [] if has_title else [node for node in withheld if node.css_first("h1")]
    visibility.revealed = awaiting_reveal(tree, withheld, shown)
    if visibility.revealed:
        layout = cut_into_blocks(tree, visibility)
        own = quality.own_text(layout)
    obstacle = quality.find_obstacle(tree, layout, own, metadata.title)
    base, refresh = links.base_url(tree, url), metadata.refresh
    is_wall = obstacle is not None and obstacle.quality is Quality.BLOCKED
    if not refresh and not is_wall and len(layout.hrefs) < 10 and shown < _REDIRECT_CHARS:
        refresh = f"0;{web_url(script_redirect(tree), base)}"
    is_post = metadata.is_article and bool(metadata.published)
    next_page = find_next_page(tree, layout, base, url, is_post)
    embeds = shown < _SKELETON_CHARS and links.add_embedded(tree, layout)
    small_tree = tree if len(layout.blocks) < _LONG_PAGE_BLOCKS else None
    return Survey(layout, metadata, base, obstacle, embeds, next_page, refresh, small_tree)


def read_html(source: str, url: str, model: Model | None = None) -> Document:
    """Raises Failure if the markup is nested too deeply to parse in reasonable time."""
    was_enabled = gc.isenabled()
    gc.disable()  # blocks form no reference cycles, so collecting would only cost time
    try:
        return _document(survey(source, url), url, model or packaged_model())
    finally:
        if was_enabled:
            gc.enable()


def _document(page: Survey, url: str, model: Model) -> Document:
    layout, metadata, obstacle = page.layout, page.metadata, page.obstacle
    kept, left_out = choose(layout, metadata, model)
    stated = missing_blocks(metadata.linked_data.body(), layout, kept)
    is_whole = sum(weight(block.text) for block in stated) > _WHOLE_TEXT_CHARS
    is_wall = obstacle is not None and obstacle.quality is not Quality.NEEDS_RENDER
    if page.tree is not None and not (is_whole or is_wall or metadata.is_paid):
        carried = carried_blocks(page.tree, metadata, layout, kept, is_shell=bool(obstacle))
        stated, is_whole = carried or stated, bool(carried)
    kept += range(len(layout.blocks), len(layout.blocks) + len(stated))
    layout.blocks += stated
    kept = kept or list(range(len(layout.blocks)))  # even a menu is better than nothing
    if is_whole:
        obstacle = None
    elif page.tree is not None:
        obstacle = quality.judge_main(page.tree, layout, kept, metadata, obstacle)
    figures.write_marks(layout)
    if obstacle and obstacle.needs_script and not is_wall and page.tree is not None:
        obstacle = _with_source(obstacle, page.tree, page)
    page_links, link_of = links.resolve_links(layout, page.base, url)
    fragments = markdown.heading_fragments(layout)
    main = markdown.write(layout, kept, fragments, link_of)
    full = None
    shortened = [block for block in layout.blocks if block.whole_text]
    for block in shortened:
        block.text = block.whole_text
    if shortened or len(kept) < len(layout.blocks):
        full = markdown.write(
            layout, range(len(layout.blocks)), fragments, link_of, with_link_ends=False
        )
    offer = describe_offer(metadata.offer, main.content) if metadata.is_for_sale else ""
    offer = f"{offer} {describe_rating(metadata.linked_data, main.content)}".strip()
    if offer:
        main, full = add_line(main, offer), full and add_line(full, offer)
    whole = (full or main).content
    verdict = obstacle or quality.judge_amount(main.content, whole, page.embeds, left_out)
    author, published = ("", "") if metadata.author and metadata.published else read_byline(layout)
    first_heading = next((block.text for block in layout.blocks if block.kind == HEADING), "")
    return Document(
        kind=Kind.HTML,
        quality=verdict.quality,
        main=main,
        full=full,
        title=metadata.title or unescape(first_heading),
        author=metadata.author or author,
        published=metadata.published or published,
        links=page_links,
        warnings=(verdict.warning,) if verdict.warning else (),
        refresh_url=links.refresh_target(page.refresh, page.base, url),
        next_page=page.next_page,
        needs_script=verdict.needs_script,
    )


def _with_source(shell: quality.Verdict, tree: LexborHTMLParser, page: Survey) -> quality.Verdict:
    """Names the file that holds a shell's text, and adds it to the page's links."""
    addresses = filter(None, (web_url(href, page.base) for href in named_sources(tree)))
    sources = [x for x in dict.fromkeys(addresses) if len(x) < _MAX_SOURCE_CHARS][:_MAX_SOURCES]
    if not sources:
        return shell
    page.layout.hrefs += sources
    page.layout.link_texts += ["source"] * len(sources)
    advice = f"Its text is in a file that needs no browser. Fetch {' or '.join(sources)}"
    return replace(shell, warning=f"{shell.warning} {advice}".lstrip())


def warm_up() -> None:
    """Load the model and run every stage once, so that the first real page isn't slower."""
    paragraphs = "<p>A sentence that is long enough to count as text.</p>" * 30
    paragraphs += "<p style='color: rgba(0, 0, 0, 0)'>This loads the CSS parser.</p>"
    read_html(f"<nav><a href='/a'>Home</a></nav><h1>Title</h1>{paragraphs}", "https://example.com/")
