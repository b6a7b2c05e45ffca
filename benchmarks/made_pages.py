"""More pages to train on, made from labelled ones: the kinds that the sets have too few of."""

import string
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.labelled_pages import Page
from odysseus_web_mcp.extract.html.content.shape import PageShape, running
from odysseus_web_mcp.extract.html.meta.json_ld import LinkedData
from odysseus_web_mcp.extract.html.walk.blocks import HEADING, PARAGRAPH, Block, Element, Layout

_LOWER, _UPPER = string.ascii_lowercase, string.ascii_uppercase
_CIPHER = str.maketrans(_LOWER + _UPPER, _LOWER[7:] + _LOWER[:7] + _UPPER[7:] + _UPPER[:7])
_NEWER_TAGS = {"main", "article", "section", "nav", "aside", "header", "footer", "figure"}


def vary(page: Page, others: list[Page], random: np.random.Generator) -> Page:
    """The article, changed in several ways at once. `others` lend their surroundings."""
    if others and random.random() < 0.35:
        page = transplanted(page, others[random.integers(len(others))])
    if random.random() < 0.7:
        page = shortened(page, random.uniform(150, 1200))
    if others and random.random() < 0.3:
        page = with_lists(page, random)
    if others and random.random() < 0.3:
        page = with_cards(page, others[random.integers(len(others))], random)
    return disguised(page, random)


def disguised(page: Page, random: np.random.Generator) -> Page:
    """Most often in another language, or in older markup, or both."""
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


class _Insert:
    """Blocks and elements to go into a page at one place."""

    def __init__(self, page: Page, at: int, source: Page, random: np.random.Generator) -> None:
        self.page, self.at, self.random, self.new = page, at, random, Layout()
        labelled = zip(source.layout.blocks, source.labels, strict=True)
        self.text = " ".join(b.text for b, label in labelled if label > 0.5 and not b.level) or "A"

    def element(self, tag: str, names: str, parent: int, held: int) -> int:
        start = self.at + len(self.new.blocks)
        self.new.elements.append(Element(tag, names, parent, start, start + held))
        return len(self.page.layout.elements) + len(self.new.elements) - 1

    def line(self, tag: str, names: str, parent: int, text: str, is_link: bool = False) -> None:
        level = int(tag[1]) if tag[0] == "h" else 0
        block = Block(HEADING if level else PARAGRAPH, text, self.element(tag, names, parent, 1))
        block.level = level
        if is_link:
            block.spots, block.link_chars = [(0, 0)], len(text)
        self.new.blocks.append(block)

    def picture(self) -> None:
        self.new.pictures.append(self.at + len(self.new.blocks))

    def words(self, least: int, most: int) -> str:
        start = self.random.integers(max(len(self.text) - most, 1))
        cut = self.text[start : start + self.random.integers(least, most)]
        return cut.strip(" ,.").capitalize() or "A"


def with_lists(page: Page, random: np.random.Generator) -> Page:
    """Ending as a recipe does: in boxes of short lines, each under a heading."""
    shape = PageShape(page.layout, page.metadata)
    prose = np.flatnonzero((page.labels > 0.5) & (shape.prose > 0) & (shape.kind == PARAGRAPH))
    if not len(prose):
        return page
    # The boxes follow the last paragraph, or the element that holds it.
    before = shape.group[prose[-1]]
    parent, at = int(shape.larger[before]), int(shape.end[before])
    if random.random() < 0.3 or shape.start[before] <= shape.title:
        parent, at = int(before), int(prose[-1]) + 1
    insert = _Insert(page, at, page, random)
    for name in ("ka", "zu", "mo")[: random.integers(1, 4)]:
        count, are_steps = int(random.integers(3, 10)), random.random() < 0.6
        are_cards = are_steps and random.random() < 0.4
        box = insert.element("div", name, parent, 1 + count * (1 + are_cards))
        insert.line(f"h{random.integers(2, 5)}", "", box, insert.words(5, 20))
        if not are_cards:
            box = insert.element("ul", "", box, count)
        for number in range(1, count + 1):
            line = f"{insert.words(5, 100)}." if are_steps else f"{number} {insert.words(5, 30)}"
            if not are_cards:
                insert.line("li", "", box, line)
                continue
            if name != "zu":
                insert.picture()
            card = insert.element("div", f"{name}x", box, 2)
            insert.line("div", "", card, str(number))
            insert.line("div", f"{name}y", card, line)
    return _with_inserted(page, parent, at, insert.new, label=1)


def with_cards(page: Page, other: Page, random: np.random.Generator) -> Page:
    """Followed by many teasers or comments, made of the other page's words."""
    article = _article(page)[0]
    if article < 2:
        return page
    parent, at = page.layout.elements[article].parent, page.layout.elements[article].end
    insert, count = _Insert(page, at, other, random), int(random.integers(4, 25))
    are_teasers, has_pictures, is_named = random.random(3) < (0.65, 0.6, 0.4)
    name = ("teaser" if are_teasers else "comment") if is_named else "vo"
    head, body = random.choice(["h2", "h3", "h4", "div"]), random.choice(["p", "div"])
    ending = random.choice([".", ".", "…"]) if are_teasers else "."
    box = insert.element("div", f"{name}s", parent, 2 * count)
    for number in range(count):
        if has_pictures:
            insert.picture()
        card = insert.element("div", name, box, 2)
        if are_teasers:
            insert.line(head, "", card, insert.words(30, 80), is_link=True)
        else:
            insert.line("div", "", card, f"{insert.words(5, 12)} 12.03.2020 10:{number + 10}")
        insert.line(body, "", card, insert.words(60, 220 if are_teasers else 400) + ending)
    return replace(_with_inserted(page, parent, at, insert.new, label=0), has_made_cards=True)


def _with_inserted(page: Page, parent: int, at: int, new: Layout, label: float) -> Page:
    """With more blocks at that place, within that element."""
    old, count = page.layout, len(new.blocks)

    def moved(place: int) -> int:
        return place + count if place >= at else place

    elements = [
        replace(e, start=moved(e.start), end=moved(e.end)) if e.end > at or e.start >= at else e
        for e in old.elements
    ]
    for _ in old.elements:  # its ancestors grow, even those that ended there
        elements[parent] = replace(old.elements[parent], end=old.elements[parent].end + count)
        if not parent:
            break
        parent = old.elements[parent].parent
    layout = Layout(
        blocks=old.blocks[:at] + new.blocks + old.blocks[at:],
        elements=elements + new.elements,
        pictures=[*map(moved, old.pictures), *new.pictures],
        controls=[*map(moved, old.controls)],
        posts=old.posts,
    )
    labels = np.insert(page.labels, at, np.full(count, label))
    trust = np.insert(page.trust, at, np.ones(count))
    return replace(page, layout=layout, labels=labels, trust=trust)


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
