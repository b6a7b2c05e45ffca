"""More pages to train on, made from labelled ones: the kinds that the sets have too few of."""

import string
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.labelled_pages import Page
from odysseus_web_mcp.extract.html.content.shape import PageShape, running
from odysseus_web_mcp.extract.html.meta.json_ld import LinkedData
from odysseus_web_mcp.extract.html.walk.blocks import PARAGRAPH, Layout

_LOWER, _UPPER = string.ascii_lowercase, string.ascii_uppercase
_CIPHER = str.maketrans(_LOWER + _UPPER, _LOWER[7:] + _LOWER[:7] + _UPPER[7:] + _UPPER[:7])
_NEWER_TAGS = {"main", "article", "section", "nav", "aside", "header", "footer", "figure"}


def vary(page: Page, others: list[Page], random: np.random.Generator) -> Page:
    """The article, changed in several ways at once. `others` lend their surroundings."""
    if others and random.random() < 0.35:
        page = transplanted(page, others[random.integers(len(others))])
    if random.random() < 0.7:
        page = shortened(page, random.uniform(150, 1200))
    if random.random() < 0.5:
        page = foreign(page)
    if random.random() < 0.55:
        page = unmarked(page, random)
    return page


def shortened(page: Page, chars: float) -> Page:
    """With the article cut after about that much, so that what surrounds it outweighs it."""
    sizes = [len(block.text) for block in page.layout.blocks] * (page.labels > 0.5)
    is_late = running(sizes)[:-1] > chars
    last = np.flatnonzero(sizes).max(initial=0)
    return _with_only(page, ~is_late | (np.arange(len(sizes)) > last))


def _with_only(page: Page, stays: NDArray[np.bool_]) -> Page:
    old, place = page.layout, running(stays).astype(int).tolist()
    layout = Layout(
        blocks=[block for block, is_kept in zip(old.blocks, stays, strict=True) if is_kept],
        elements=[replace(e, start=place[e.start], end=place[e.end]) for e in old.elements],
        pictures=[place[at] for at in old.pictures if at < len(stays) and stays[at]],
        controls=[place[at] for at in old.controls if at < len(stays) and stays[at]],
        posts=old.posts,
    )
    return replace(page, layout=layout, labels=page.labels[stays], trust=page.trust[stays])


def foreign(page: Page) -> Page:
    """In a language that has none of our stock phrases."""
    blocks = [replace(block, text=block.text.translate(_CIPHER)) for block in page.layout.blocks]
    metadata = replace(
        page.metadata,
        title=page.metadata.title.translate(_CIPHER),
        description=page.metadata.description.translate(_CIPHER),
        linked_data=LinkedData(types=page.metadata.linked_data.types),
    )
    return replace(page, layout=replace(page.layout, blocks=blocks), metadata=metadata)


def unmarked(page: Page, random: np.random.Generator) -> Page:
    """As older pages are: no structured data, no tags of HTML5, and names that say little."""
    opaque, is_bare = random.uniform(0.2, 1), random.random() < 0.3
    names = {}
    for name in dict.fromkeys(element.names for element in page.layout.elements):
        changed = "" if is_bare else name.translate(_CIPHER)
        names[name] = changed if random.random() < opaque else name
    has_tags = random.random() < 0.7  # else even paragraphs and headings are only boxes
    lost = _NEWER_TAGS if has_tags else _NEWER_TAGS | {"p", "h1", "h2", "h3", "h4"}
    elements = [
        replace(e, tag="div" if e.tag in lost else e.tag, names=names[e.names])
        for e in page.layout.elements
    ]
    blocks = [
        replace(b, kind=PARAGRAPH, level=0) if b.level and not has_tags else b
        for b in page.layout.blocks
    ]
    metadata = replace(
        page.metadata,
        title=page.metadata.title if random.random() < 0.9 else "",
        description=page.metadata.description if random.random() < 0.5 else "",
        published="",
        og_type="",
        linked_data=LinkedData(),
    )
    layout = replace(page.layout, blocks=blocks, elements=elements)
    return replace(page, layout=layout, metadata=metadata)


def _article(page: Page) -> tuple[int, int]:
    """The range of elements in the smallest one that holds the title and the wanted blocks."""
    shape = PageShape(page.layout, page.metadata)
    held = np.flatnonzero((page.labels > 0.5) | (shape.index == shape.title))
    first = int(shape.common(held[0], held[-1] + 1)[held[0]]) if len(held) else 0
    later = np.flatnonzero(shape.parent[first + 1 :] < first)
    return first, first + 1 + int(later[0]) if len(later) else len(shape.parent)


def transplanted(page: Page, host: Page) -> Page:
    """The page's article in place of the host's."""
    (first, last), (hole, hole_end) = _article(page), _article(host)
    if first < 2 or hole < 2:  # one of them has no surroundings
        return page
    own, around = page.layout, host.layout
    start, end = own.elements[first].start, own.elements[first].end
    cut, cut_end = around.elements[hole].start, around.elements[hole].end
    more_blocks, more_elements = end - start - (cut_end - cut), last - first - (hole_end - hole)

    def host_element(index: int) -> int:
        return index + more_elements if index >= hole_end else index

    def host_block(index: int) -> int:
        return index + more_blocks if index >= cut_end else index

    outer = [
        replace(e, parent=host_element(e.parent), start=host_block(e.start), end=host_block(e.end))
        for e in around.elements
    ]
    shift = cut - start
    inner = [
        replace(e, parent=e.parent + hole - first, start=e.start + shift, end=e.end + shift)
        for e in own.elements[first:last]
    ]
    inner[0].parent = outer[hole].parent
    outer_blocks = [replace(b, element=host_element(b.element)) for b in around.blocks]
    inner_blocks = [
        replace(b, element=max(b.element - first, 0) + hole) for b in own.blocks[start:end]
    ]

    def places(of_host: list[int], of_page: list[int]) -> list[int]:
        outside = [host_block(at) for at in of_host if not cut <= at < cut_end]
        return outside + [at + shift for at in of_page if start <= at < end]

    def joined(of_host: NDArray[np.float64], of_page: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.concatenate((of_host[:cut], of_page[start:end], of_host[cut_end:]))

    layout = Layout(
        blocks=outer_blocks[:cut] + inner_blocks + outer_blocks[cut_end:],
        elements=outer[:hole] + inner + outer[hole_end:],
        pictures=places(around.pictures, own.pictures),
        controls=places(around.controls, own.controls),
        posts=around.posts or own.posts,
    )
    labels, trust = joined(host.labels, page.labels), joined(host.trust, page.trust)
    return replace(page, layout=layout, labels=labels, trust=trust)
