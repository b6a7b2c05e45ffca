"""The blocks chosen so far as a page's main content, and the ways a rule can change them.

The threshold is higher on one product's page, and on an article that is mostly prose. A page with
ten listings, or with one and no date, is a manual and no article.
"""

import numpy as np

from odysseus_web_mcp.extract.html.content.shape import Floats, Mask, PageShape, Sums
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import CODE, IMAGE, PARAGRAPH, Layout

_CLUTTER = ("overlay", "share", "related", "promotion")  # may outweigh a short page's own text
_PLAIN_PAGE_NAMES = 15  # a page with fewer distinct classes and ids was not made from a template
_OFTEN_NAMED = frozenset({"section", "h1", "h2", "h3", "h4", "h5", "h6", "a", "dt", "pre"})
_SMALL_PAGE_CHARS = 1000
_MENU_CHARS = 250
_MENU_LINKS = 5  # a card is often one long link
_MIN_OTHER_PROSE = 80
_MANUAL_LISTINGS = 10
_PRODUCT_STRICTNESS = 1.7
_ARTICLE_STRICTNESS = 1.7
_MIN_ARTICLE_PROSE = 0.65  # shops and indexes call themselves articles too, but have less prose


class Selection:
    """Starts as the model's choice. `eligible` marks the blocks that `add` may still keep."""

    def __init__(
        self, layout: Layout, shape: PageShape, metadata: Metadata, chance: Floats
    ) -> None:
        self.layout, self.shape, self.metadata, self.chance = layout, shape, metadata, chance
        is_prose = chance @ shape.prose > _MIN_ARTICLE_PROSE * (chance @ shape.size)
        # Manuals call themselves articles too, and their uncertain blocks are mostly content.
        listings = np.count_nonzero(shape.kind == CODE)
        is_manual = listings >= (_MANUAL_LISTINGS if metadata.published else 1)
        self.is_article = metadata.is_article and is_prose and not is_manual
        self.is_plain = _is_plain(shape)
        self.is_text: Mask = shape.kind != IMAGE
        self.strict_chance: Floats = chance
        if metadata.is_one_product:  # reviews and shop terms easily outweigh its few lines
            self.strict_chance = chance**_PRODUCT_STRICTNESS
        elif self.is_article:  # in an article, uncertain blocks are mostly boilerplate
            self.strict_chance = chance**_ARTICLE_STRICTNESS
        # An old page's menu is one paragraph of links. Its size alone would lower the threshold.
        is_menu = (shape.kind == PARAGRAPH) & (shape.link_density > 0.8) & (chance < 0.85)
        is_menu &= (shape.length > _MENU_CHARS) & (shape.links > _MENU_LINKS)
        if (shape.prose * chance)[~is_menu].sum() > _MIN_OTHER_PROSE:
            self.strict_chance = np.where(is_menu, 0, self.strict_chance)
        self.eligible: Mask = ~boilerplate(shape)
        self.kept: Mask = _best_expected_f1(self.strict_chance * self.is_text, shape.size)
        self.kept &= self.is_text

    def add(self, blocks: Mask) -> None:
        self.kept |= blocks & self.eligible

    def force(self, blocks: Mask) -> None:
        self.kept |= blocks

    def remove(self, blocks: Mask) -> None:
        self.kept &= ~blocks

    def never_add(self, blocks: Mask) -> None:
        self.eligible &= ~blocks

    def ban(self, blocks: Mask) -> None:
        self.remove(blocks)
        self.never_add(blocks)

    def replace(self, blocks: Mask) -> None:
        self.kept = blocks

    def copies(self, among: Mask, of: Mask) -> Mask:
        """The blocks in `among` that repeat an earlier one which is in both `among` and `of`."""
        found = np.zeros(self.shape.count, np.bool_)
        said: set[str] = set()
        for index in np.flatnonzero(among).tolist():
            text = self.layout.blocks[index].text
            found[index] = text in said
            if of[index]:
                said.add(text)
        return found

    def kept_near(self, first: int, last: int) -> Mask:
        """The blocks with a kept one from `first` to `last` places after them."""
        return self.shape.around(self.kept, first, last) > 0


def _best_expected_f1(chance: Floats, size: Sums) -> Mask:
    """The likeliest blocks, up to where one more would lower the expected F1.

    The less sure the model is of a page, the lower the threshold.
    """
    order = np.argsort(-chance)
    wanted = (chance * size)[order].cumsum()
    expected = wanted / (size[order].cumsum() + wanted[-1])
    best: Mask = chance >= chance[order[expected.argmax()]]
    return best


def boilerplate(shape: PageShape) -> Mask:
    """What the markup itself calls a menu, a footer, a notice and so on."""
    group = shape.larger[shape.element]
    has_links = (shape.totals(shape.linked) > 0.3 * shape.element_size)[group]
    is_under_title = (shape.index >= shape.title) & (shape.title >= 0) & (shape.link_density < 0.5)
    header = shape.within("<header>", "header", at_most=0.5)
    header &= ~shape.within("<main>", "<article>") & ~is_under_title
    footer = shape.within("<footer>") | shape.within("footer", at_most=0.5)
    found: Mask = (
        header
        | (footer & ~shape.within("<blockquote>"))
        | shape.within("<nav>")
        | (shape.within("navigation", at_most=0.5) & has_links)
        | shape.within("<aside>", "sidebar", "breadcrumb", at_most=0.5)
        | clutter(shape)
    )
    return found


def clutter(shape: PageShape) -> Mask:
    """Pop-ups, share bars, teasers and advertisements, going by their names."""
    inside = shape.within(*_CLUTTER, at_most=0.85)
    is_wrapper = shape.title >= 0 and inside[shape.title]
    return shape.within(*_CLUTTER, at_most=0.5) if is_wrapper else inside


def _is_plain(shape: PageShape) -> bool:
    """The model learnt from large, templated pages. A small or plain one needs no guessing."""
    if shape.size.sum() < _SMALL_PAGE_CHARS:
        return True
    distinct = set()
    for tag, names, held in zip(shape.tags, shape.names, shape.held.tolist(), strict=True):
        if names and held and tag not in _OFTEN_NAMED:
            distinct.add(names.rstrip("0123456789 "))
            if len(distinct) == _PLAIN_PAGE_NAMES:
                return False
    return True
