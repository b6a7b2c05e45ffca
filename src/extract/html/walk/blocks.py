"""A page cut into blocks of text, with the elements that hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from selectolax.lexbor import LexborNode

# Kinds of block. Plain integers, since they go straight into the model's features.
PARAGRAPH: Final = 0
HEADING: Final = 1
CODE: Final = 2
TABLE: Final = 3
IMAGE: Final = 4

# What the markup says that a block is part of.
PLAIN: Final = 0
POST: Final = 1  # the body of a post or comment
POST_DETAILS: Final = 2  # the rest of a post: profile, buttons, signature
TAB: Final = 3  # a panel or its label; the block's group is its set of tabs
NOTE: Final = 4  # a footnote; the block's group is the block that cites it
ENDPOINT: Final = 5  # an HTTP method, or the path after it
EMBED: Final = 6  # a pointer to a frame, a player or a drawing

_MAX_LEAD_IN_BLOCKS = 3
_MAX_LEAD_IN_CHARS = 80

Spot = tuple[int, int]  # a link's place: (offset in a block's text, index in Layout.hrefs)


@dataclass(slots=True, eq=False)
class Frame:
    """A list item, quote or definition. It puts a marker before the lines inside it."""

    marker: str  # "- ", "3. ", "> " or ": "
    group: int  # the list that it belongs to, as an index in Layout.elements
    element: int = 0  # the item, quote or definition itself


@dataclass(slots=True, eq=False)
class Element:
    """An HTML element, and the range of blocks inside it."""

    tag: str
    names: str  # its class, id, role and itemprop
    parent: int  # index in Layout.elements, always below its own; the root is its own parent
    start: int  # it holds Layout.blocks[start:end]
    end: int = 0
    node: LexborNode | None = None  # only until the page is cut, so that the tree can be freed


@dataclass(slots=True, eq=False)
class Block:
    """One paragraph, heading, listing, table or image."""

    kind: int
    text: str  # Markdown, without its heading or list markers
    element: int  # the innermost element around it
    frames: tuple[Frame, ...] = ()
    spots: Sequence[Spot] = ()
    link_chars: int = 0
    names: str = ""  # classes of the first inline elements in it
    level: int = 0  # of a heading
    fragment: str = ""  # a heading's id, if the page gives it one
    part: int = PLAIN
    group: int = -1
    is_tab_label: bool = False
    post: int = -1  # index in Layout.posts
    picture: str = ""  # the address of the figure that it describes
    whole_text: str = ""  # for the full view, if `text` is cut short


class PostHeading(NamedTuple):
    """What the writer puts above a post."""

    level: int
    text: str
    fragment: str


@dataclass(slots=True)
class Layout:
    """A whole page as blocks."""

    blocks: list[Block] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # in document order
    anchors: dict[str, Element] = field(default_factory=dict)  # by id or a[name]
    hrefs: list[str] = field(default_factory=list)  # one for each <a href>, as written
    link_texts: list[str] = field(default_factory=list)  # one for each of hrefs
    pictures: list[int] = field(default_factory=list)  # for each <img>, the block at or after it
    controls: list[int] = field(default_factory=list)  # the same for each button and field
    posts: list[PostHeading] = field(default_factory=list)

    def blocks_in(self, element: Element) -> list[Block]:
        return self.blocks[element.start : element.end]

    def hrefs_in(self, element: Element) -> Iterator[str]:
        return (self.hrefs[link] for block in self.blocks_in(element) for _, link in block.spots)

    def lineage(self, index: int, most: int) -> list[int]:
        """An element and its ancestors, `most` in all. The root repeats."""
        found = [index]
        while len(found) < most:
            found.append(self.elements[found[-1]].parent)
        return found

    def leads_in(self, start: int, end: int) -> bool:
        """Whether these blocks are at most a badge or a date above a heading."""
        return end - start <= _MAX_LEAD_IN_BLOCKS and all(
            block.kind in (PARAGRAPH, IMAGE)
            and len(block.text) <= _MAX_LEAD_IN_CHARS
            and not block.text.endswith((".", "。", "!", "?"))
            for block in self.blocks[start:end]
        )

    def heading_in(self, element: Element) -> int | None:
        """The block of the heading that an element wraps or opens with."""
        for index in range(
            element.start, min(element.end, element.start + _MAX_LEAD_IN_BLOCKS + 1)
        ):
            if self.blocks[index].kind == HEADING:
                return index if self.leads_in(element.start, index) else None
        return None

    def merge_blocks(self, element: int, block: Block) -> None:
        """Put one block in place of all those of an element that has just ended."""
        start = self.elements[element].start
        self.blocks[start:] = [block]
        for inner in self.elements[element + 1 :]:
            inner.start, inner.end = start, start + 1


def join_blocks(blocks: Sequence[Block]) -> tuple[str, list[Spot]]:
    """The blocks' text on one line, and the links in it."""
    spots: list[Spot] = []
    offset = 0
    for block in blocks:
        spots += [(offset + at, href) for at, href in block.spots]
        offset += len(block.text) + 1
    return " ".join([block.text for block in blocks]).replace("\n", " "), spots
