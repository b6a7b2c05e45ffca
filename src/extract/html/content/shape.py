"""A layout as numpy arrays. An element's blocks are consecutive, so running sums total them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import islice, repeat
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from odysseus_web_mcp.extract.html.content.hints import BIT, HINTS, TAG_BITS, name_bits
from odysseus_web_mcp.extract.html.content.letters import Letters
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import HEADING, IMAGE, PARAGRAPH, Layout

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Sums = NDArray[np.float64]
Columns = dict[str, NDArray[Any] | float]  # by name: a value for each block, or one for all

_PROSE_CHARS = 70
_HINT_INDEX = {hint: index for index, hint in enumerate(HINTS)}
_ASIDES = (
    *("footer", "<footer>", "<nav>", "<aside>", "overlay", "related"),
    *("comment", "review", "testimonial"),
)
_MENUS = ("<nav>", "<header>", "<footer>", "navigation", "footer")
_BOILERPLATE = """navigation header footer sidebar breadcrumb contents related share promotion
    overlay form filter byline author tags <nav> <header> <footer> <aside>"""
_BOILERPLATE_BITS = np.uint64(sum(BIT[hint] for hint in _BOILERPLATE.split()))
_NEVER_BODY_BITS = np.uint64(BIT["<footer>"] | BIT["<aside>"] | BIT["comment"] | BIT["review"])
_ZEROED_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_SUMMARY_CHARS = 240
_MIN_BODY_CHARS = 400
_MAX_LEAD_CHARS = 400  # between the title and the body


def indices(values: Sequence[int]) -> Indices:
    return np.fromiter(values, np.intp, len(values))


def running(values: NDArray[Any]) -> Sums:
    sums = np.zeros(len(values) + 1)
    sums[1:] = values
    np.add.accumulate(sums, out=sums)
    return sums


class PageShape:
    """Arrays with a value for each block or for each element, and sums over them."""

    def __init__(self, layout: Layout, metadata: Metadata) -> None:
        blocks, elements = layout.blocks, layout.elements
        # For each block.
        self.count = len(blocks)
        self.index = np.arange(self.count)
        self.element = indices([block.element for block in blocks])
        self.kind = indices([block.kind for block in blocks])
        self.level = indices([block.level for block in blocks])
        self.letters = Letters([block.text for block in blocks])
        chars, self.length = self.letters.chars, self.letters.length
        self.link_density = np.minimum(indices([block.link_chars for block in blocks]) / chars, 1)
        self.links = indices([len(block.spots) for block in blocks])
        self.size = np.where(self.kind == IMAGE, 1, self.length)
        self.linked = self.size * self.link_density
        self.heading = np.maximum.accumulate(np.where(self.kind == HEADING, self.index, 0))
        self.in_title, self.of_title = self.letters.overlap(metadata.title)
        self.title = self._title()
        summary = metadata.description or metadata.linked_data.first("description")
        self.in_summary, self.of_summary = self.letters.overlap(summary[:_SUMMARY_CHARS])

        # For each element.
        self.tags = [element.tag for element in elements]
        self.names = [element.names for element in elements]
        self.parent = indices([element.parent for element in elements])
        self.start = indices([element.start for element in elements])
        self.end = indices([element.end for element in elements])
        self.element_size = self.totals(self.size)
        self.share = self.element_size / self.size.sum()
        self._jumps = [self.parent]  # the ancestor 1, 2, 4, … levels up
        while self._jumps[-1].any():
            self._jumps.append(self._jumps[-1][self._jumps[-1]])
        self.held = held = self.end - self.start  # how many blocks
        # The nearest ancestor that holds more blocks: wrappers are passed over.
        self.larger: Indices = self.parent[self.innermost(held < held[self.parent])]
        # For each block, the nearest element that holds others too.
        self.group = np.where(held[self.element] > 1, self.element, self.larger[self.element])

        self.path = self._paths()
        self.block_path = self.path[self.element]
        self.path_size = np.bincount(self.block_path, self.size)[self.block_path]
        self.hints = self._hints()
        # A long notice or comment must not be taken for the main text.
        prose = np.where(self.size >= _PROSE_CHARS, self.size - self.linked, 0)
        self.prose = np.where(self.within(*_ASIDES, at_most=0.9), prose / 5, prose)
        self.lead = self._lead()
        # Many blocks are links in menus, which the model needn't see. Rules judge the images.
        is_menu = self.within(*_MENUS, at_most=0.5) & ~self.within("<main>", "<article>")
        is_menu &= (self.link_density > 0.9) & (self.length < 60)
        is_menu[self.title] &= self.title < 0
        self.candidates = np.flatnonzero(~is_menu & (self.kind != IMAGE))

    def spread(self, values: ArrayLike) -> Sums:
        """A value for each block, from one for each candidate. The others get 0."""
        spread = np.zeros(self.count)
        spread[self.candidates] = values
        return spread

    def totals(self, values: NDArray[Any]) -> Sums:
        """For each element, the sum over its blocks."""
        sums = running(values)
        return sums[self.end] - sums[self.start]

    def path_mean(self, values: NDArray[Any]) -> Sums:
        """For each block, the mean over the text on its path."""
        path = self.block_path
        return np.bincount(path, self.size * values)[path] / self.path_size

    def inherited(self, values: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
        """For each element, its own value combined with those of all its ancestors."""
        for jump in self._jumps:
            values = combine(values, values.take(jump, axis=0))
        return values

    def around(self, values: NDArray[Any], first: int, last: int) -> Sums:
        """For each block, the sum over those from `first` to `last` places after it."""
        sums = running(values)
        ends = sums.take(self.index + (last + 1), mode="clip")
        return ends - sums.take(self.index + first, mode="clip")

    def within(self, *hints: str, at_most: float = 1) -> Mask:
        """The blocks inside an element that has one of these hints and that share of the text."""
        least = int(255 - 254 * at_most**0.5)
        nearest = reduce(np.maximum, [self.hints[_HINT_INDEX[hint]] for hint in hints])
        inside: Mask = nearest >= least
        return inside

    def innermost(self, marked: Mask) -> Indices:
        """For each element, the nearest marked one among itself and its ancestors, or the root."""
        nearest: Indices = np.where(marked, np.arange(len(marked)), self.parent)
        for _ in self._jumps:  # each step doubles how far up the unmarked ones look
            nearest = nearest.take(nearest)
        return nearest

    def common(self, start: int, end: int) -> Indices:
        """For each block, the nearest element that holds both it and these blocks."""
        return self.innermost((self.start <= start) & (self.end >= end))[self.element]

    def _title(self) -> int:
        """The block that best matches the page's title, or -1. Old pages set it in no heading."""
        match = 2 * self.in_title * self.of_title / (self.in_title + self.of_title + 1e-6)
        is_heading = self.kind == HEADING
        score = match + 0.3 * (self.in_title > 0.75) - 0.2 * (self.link_density > 0)
        score += np.where(is_heading, 0.5 * (self.level == 1), -0.35)
        is_line = (self.kind == PARAGRAPH) & (self.link_density < 0.5) & (self.in_title > 0.6)
        score *= is_line | (is_heading & ((self.level < 3) | (self.in_title > 0.6)))
        return int(score.argmax()) if score.max() > 0.45 else -1

    def _lead(self) -> int:
        """Where the text seems to begin: the prose that the description repeats, or the first."""
        since_title = np.maximum(
            (self.prose > 0).cumsum() - (self.prose > 0)[: self.title + 1].sum(), 1
        )
        score = np.maximum(self.in_summary, self.of_summary) ** 2 + 0.25 / since_title
        score *= np.minimum(self.prose / _PROSE_CHARS, 1) * np.where(
            self.index > self.title, 1, 0.3
        )
        score[self.title] *= self.title < 0
        return int(score.argmax()) if score.any() else max(self.title, 0)

    def _paths(self) -> Indices:
        """For each element, the first that has the same chain of tags and classes above it."""
        known: dict[tuple[int, str, str], int] = {}
        paths = [0]
        last = {names: names.rpartition(" ")[2].rstrip("0123456789") for names in set(self.names)}
        steps = zip(self.parent.tolist(), self.tags, self.names, strict=True)
        for index, (parent, tag, names) in enumerate(islice(steps, 1, None), 1):
            paths.append(known.setdefault((paths[parent], tag, last[names]), index))
        return indices(paths)

    def _hints(self) -> NDArray[np.uint8]:
        """For each hint and block, how small the nearest element with it is, from 1 to 255.

        On an element that wraps most of the page, a hint means little.
        """
        # Menus number their items' classes. With each digit as 0, most names are in the cache.
        names = "\0".join(self.names).encode().translate(_ZEROED_DIGITS).decode().split("\0")
        by_tag = map(TAG_BITS.get, self.tags, repeat(0))
        bits = np.fromiter(map(or_, map(name_bits, names), by_tag), "<u8", len(self.names))
        bits[:2] = 0  # the classes of <body> describe the page, not a part of it
        self._clear_misleading(bits)
        as_bytes = bits.view(np.uint8).reshape(-1, 8)
        has_hint = np.unpackbits(as_bytes, axis=1, count=len(HINTS), bitorder="little")
        smallness = (255 - 254 * np.sqrt(self.share)).astype(np.uint8)
        nearest: NDArray[np.uint8] = self.inherited(has_hint * smallness[:, None], np.maximum)
        return np.ascontiguousarray(nearest.take(self.element, axis=0).T)

    def _clear_misleading(self, bits: NDArray[np.uint64]) -> None:
        """Takes boilerplate hints off a name that holds most of the text and starts at the title.

        Such an element is the content, whatever its class: `h1-related`, `share-article`.
        """
        text = self.size - self.linked
        own = self.totals(text)
        total, prose = text.sum(), running(text * (text > _PROSE_CHARS))
        is_suspect = (bits & _BOILERPLATE_BITS > 0) & (own > 0.6 * self.element_size)
        by_name = defaultdict(list)
        for index in np.flatnonzero(is_suspect & (own > total / 50)).tolist():
            by_name[self.tags[index], self.names[index].rstrip("0123456789")].append(index)
        for members in by_name.values():
            if own[members].sum() < max(total / 2, _MIN_BODY_CHARS):
                continue
            start, end = self.start[members[0]], self.end[members].max()
            has_title = start <= self.title < end
            is_first = end > self.title and prose[start] - prose[self.title + 1] < _MAX_LEAD_CHARS
            if has_title or (is_first and not bits[members[0]] & _NEVER_BODY_BITS):
                bits[members] &= ~_BOILERPLATE_BITS
