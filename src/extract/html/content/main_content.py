"""Which blocks are the page's main content: the model's best guess, mended for the reader."""

import re

import numpy as np

from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.interruptions import plugs, repeats
from odysseus_web_mcp.extract.html.content.model import Model
from odysseus_web_mcp.extract.html.content.shape import Floats, Mask, Shape, Sums, indices
from odysseus_web_mcp.extract.html.content.wording import find_prices
from odysseus_web_mcp.extract.html.dom.blocks import CODE, HEADING, IMAGE, PARAGRAPH, TABLE, Layout
from odysseus_web_mcp.extract.html.meta.metadata import Metadata

_CLUTTER = ("overlay", "share", "related", "promotion")  # may outweigh a short page's own text
_NOTE = re.compile(r"note(?!book)|warning|caution|callout|admonition|\btip\b")
_MAX_MODELLED_BLOCKS = 30_000  # a book or a data dump, unlike any page that the model has seen
_PLAIN_PAGE_NAMES = 15  # a page with fewer distinct classes and ids was not made from a template
_OFTEN_NAMED = frozenset({"section", "h1", "h2", "h3", "h4", "h5", "h6", "a", "dt", "pre"})
_SMALL_PAGE_CHARS = 1000
_ARTICLE_CHARS = 800
_NEXT_TO_NOTHING = 250
_PRODUCT_STRICTNESS = 1.7
_ARTICLE_STRICTNESS = 2
_MAX_HOLE_CHARS = 80
_PROSY = 0.65  # shops and indexes call themselves articles too, but have less prose than this
_MOSTLY = 0.8
_LARGE_SHARE = 0.3
_HOPELESS = 0.2
_FACT_REACH = 12  # blocks after the title
_MIN_IMAGE_TEXT = 20
_LONG_IMAGE_TEXT = 120
# The text of a stock photo adds nothing to an article; that of a chart or a screenshot does.
_INFORMATIVE = re.compile(
    r"chart|graph\b|diagram|\bplot|\bmap\b|figure|screenshot|schema|\d%|\b\d+\b\D+\b\d+\b"
)


def choose_blocks(layout: Layout, metadata: Metadata, model: Model) -> list[int]:
    if not layout.blocks:
        return []
    shape = Shape(layout, metadata.title)
    if shape.count <= _MAX_MODELLED_BLOCKS:
        chance = model.probabilities(describe(layout, shape, metadata), shape)
    else:
        chance = np.where(_furniture(shape), 0.01, 0.9).astype(np.float32)
    kept: list[int] = np.flatnonzero(mend(layout, shape, metadata, chance)).tolist()
    return kept


def mend(layout: Layout, shape: Shape, metadata: Metadata, chance: Floats) -> Mask:
    is_text = shape.kind != IMAGE
    unsharpened = chance
    is_article = metadata.is_article and chance @ shape.prose > _PROSY * (chance @ shape.size)
    if metadata.is_one_product:  # its few lines are easily drowned by reviews and shop terms
        chance = chance**_PRODUCT_STRICTNESS
    elif is_article:  # its body is seldom in doubt, so what is in doubt is seldom its body
        chance = chance**_ARTICLE_STRICTNESS
    eligible = ~_furniture(shape)
    kept: Mask = _best_expected_f1(chance * is_text, shape.size) & is_text
    kept &= ~_comments_on_article(shape, metadata, kept)
    comments = shape.within("comment")
    if shape.size @ (kept & comments) < shape.size @ kept / 2:  # not a thread
        eligible &= ~comments
    if is_plain := _is_plain(shape):
        kept = _whole(layout, shape, eligible, kept, chance)
    elif shape.size @ kept < _NEXT_TO_NOTHING:
        kept |= eligible & is_text & (chance > chance.max() / 4)
    unwanted = _strays(shape, kept) | _reviews_of_product(shape, metadata, kept)
    kept, eligible = kept & ~unwanted, eligible & ~unwanted
    kept |= eligible & is_text & _gaps(shape, kept, unsharpened)
    kept |= _tables_within(shape, kept, unsharpened)
    kept |= eligible & is_text & _rest_of_lists(shape, kept)
    kept |= eligible & is_text & _holes_in_manual(shape, metadata, kept)
    kept |= is_text & _notes(shape, kept)
    kept |= eligible & _facts(layout, shape, metadata, kept)
    kept |= eligible & _prices(layout, shape, kept)
    if is_article:
        kept &= ~plugs(layout, shape, kept)
    if not is_plain:
        kept &= ~repeats(layout, shape, kept, _often_repeated(shape, metadata))
    kept |= eligible & _headings(shape, kept)
    kept |= _title(layout, shape, metadata, kept)
    kept |= eligible & _images(layout, shape, metadata, kept)
    return kept


def _often_repeated(shape: Shape, metadata: Metadata) -> Mask:
    """Quoted posts, and copies for another screen size. Elsewhere, as in a manual, it is meant."""
    copies = shape.within("quote", "<blockquote>", "carousel", "mobile", "signature")
    return copies | metadata.is_one_product | metadata.is_thread


def _strays(shape: Shape, kept: Mask) -> Mask:
    """Small tables of links that call themselves menus, and teasers beyond the page's <main>."""
    menus: Mask = shape.within("navigation", "<nav>", at_most=0.2) & (shape.link_density > 0.2)
    menus &= shape.kind == TABLE
    main = shape.within("<main>")
    if shape.title < 0 or not main[shape.title] or shape.size @ (kept & main) < _NEXT_TO_NOTHING:
        return menus
    return menus | (_clutter(shape) & ~main)


def _reviews_of_product(shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """Buyers' opinions, once the product has been described."""
    if not metadata.is_one_product:
        return np.zeros(shape.count, np.bool_)
    reviews = shape.within("review", at_most=0.9)
    is_wrapper = shape.title >= 0 and reviews[shape.title]
    described = (shape.size * (kept & ~reviews)).cumsum() > _NEXT_TO_NOTHING / 2
    after: Mask = reviews & described & (not is_wrapper)
    return after


def _tables_within(shape: Shape, kept: Mask, chance: Floats) -> Mask:
    """A table of figures with kept text on both sides, even in a box that is named a widget."""
    tables: Mask = (shape.kind == TABLE) & (shape.link_density < 0.2) & (chance > _HOPELESS / 2)
    return tables & (shape.around(kept, -3, -1) > 0) & (shape.around(kept, 1, 3) > 0)


def _rest_of_lists(shape: Shape, kept: Mask) -> Mask:
    """A list that is mostly kept is kept whole, though an item be nothing but a link."""
    in_list = shape.within("<li>")
    run = np.cumsum(~in_list)
    size = shape.size * in_list
    is_mostly_kept = np.bincount(run, size * kept) > _MOSTLY * np.bincount(run, size)
    rest: Mask = in_list & is_mostly_kept[run] & ~shape.within("post", "card", at_most=0.5)
    return rest


def _holes_in_manual(shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """In a manual, a few words between kept blocks are a type, a default or a cross-reference."""
    is_manual = (kept & (shape.kind == CODE)).any() and not (
        metadata.published or metadata.is_thread
    )
    run = np.cumsum(kept)
    is_short = np.bincount(run, shape.size * ~kept) < _MAX_HOLE_CHARS
    holes: Mask = is_manual & is_short[run] & (run > 0) & (run < run[-1])
    return holes & ~shape.within("post", "button", "signature", at_most=0.5)


def _title(layout: Layout, shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """The heading over the kept text, if it says something that the page's title doesn't."""
    title: Mask = shape.index == shape.title
    leads = shape.title >= 0 and kept[shape.title : shape.title + _FACT_REACH].any()
    return title & (leads and layout.blocks[shape.title].text not in metadata.title)


def _best_expected_f1(chance: Floats, size: Sums) -> Mask:
    """The likeliest blocks, up to where one more would lower the expected F1.

    The less sure the model is of a page, the lower this sets the bar.
    """
    order = np.argsort(-chance)
    wanted = (chance * size)[order].cumsum()
    expected = wanted / (size[order].cumsum() + wanted[-1])
    best: Mask = chance >= chance[order[expected.argmax()]]
    return best


def _furniture(shape: Shape) -> Mask:
    """What the markup itself calls a menu, a footer, a notice and so on."""
    group = shape.larger[shape.element]
    has_links = (shape.totals(shape.linked) > 0.3 * shape.element_size)[group]
    is_under_title = (shape.index >= shape.title) & (shape.title >= 0) & (shape.link_density < 0.5)
    header = shape.within("<header>", "header", at_most=0.5)
    header &= ~shape.within("<main>", "<article>") & ~is_under_title
    footer = shape.within("<footer>") | shape.within("footer", at_most=0.5)
    furniture: Mask = (
        header
        | (footer & ~shape.within("<blockquote>"))
        | shape.within("<nav>")
        | (shape.within("navigation", at_most=0.5) & has_links)
        | shape.within("<aside>", "sidebar", "breadcrumb", at_most=0.5)
        | _clutter(shape)
    )
    return furniture


def _clutter(shape: Shape) -> Mask:
    inside = shape.within(*_CLUTTER, at_most=0.85)
    is_wrapper = shape.title >= 0 and inside[shape.title]
    return shape.within(*_CLUTTER, at_most=0.5) if is_wrapper else inside


def _notes(shape: Shape, kept: Mask) -> Mask:
    """Warnings and footnotes of the kept text, which often sit in an <aside> or a <footer>."""
    if "aside" not in shape.tags and "footnote" not in "".join(shape.names):
        return np.zeros(shape.count, np.bool_)
    is_note = [
        "footnote" in names or (tag == "aside" and bool(_NOTE.search(names)))
        for tag, names in zip(shape.tags, shape.names, strict=True)
    ]
    follows_kept = shape.around(kept, -2, -1).take(shape.start, mode="clip") > 0
    is_small = shape.element_size < shape.size @ kept / 2
    notes: Mask = shape.inherited(is_note & follows_kept & is_small, np.logical_or)[shape.element]
    return notes


def _comments_on_article(shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """Readers' comments, once an article has been read. In a thread, they are the content."""
    comments = shape.within("comment", at_most=0.95)
    if metadata.is_thread:
        return comments & False
    article = kept & ~comments & shape.within("article") & shape.within("content", "prose")
    after: Mask = comments & ((shape.prose * article).cumsum() > _ARTICLE_CHARS)
    after &= shape.index > np.flatnonzero(article).max(initial=0)
    return after


def _is_plain(shape: Shape) -> bool:
    """The model learnt from large, templated pages. A small or plain one needs no guessing."""
    if shape.size.sum() < _SMALL_PAGE_CHARS:
        return True
    distinct = set()
    for tag, names, holds in zip(shape.tags, shape.names, shape.start < shape.end, strict=True):
        if names and holds and tag not in _OFTEN_NAMED:
            distinct.add(names.rstrip("0123456789 "))
            if len(distinct) == _PLAIN_PAGE_NAMES:
                return False
    return True


def _whole(layout: Layout, shape: Shape, eligible: Mask, kept: Mask, chance: Floats) -> Mask:
    """All but the furniture and the menus; only <main>, if the page marks it."""
    marked = shape.within("<main>", "<article>")
    if shape.size @ (marked & kept) > _MOSTLY * (shape.size @ kept):
        own = marked | (shape.index == shape.title)
    else:
        group = shape.larger[shape.element]
        is_menu = (shape.totals(shape.linked) > 0.6 * shape.element_size)[group] & (group > 1)
        own = ~(is_menu & (shape.link_density > 0.5))
        own &= ~(
            (shape.link_density > 0.6)
            & (indices([len(block.spots) for block in layout.blocks]) > 2)
        )
    is_sure = (chance > 0.6) & ~shape.within("<nav>", "<footer>") & ~_clutter(shape)
    whole: Mask = (own & eligible) | (kept & (eligible | is_sure))
    return whole if whole.any() or not eligible.any() else eligible


def _gaps(shape: Shape, kept: Mask, chance: Floats) -> Mask:
    """What the model skipped in a run of text that it otherwise kept."""
    kept_size = shape.totals(shape.size * kept)
    held = shape.end - shape.start
    group = np.where(held[shape.element] > 1, shape.element, shape.larger[shape.element])
    is_mostly_kept = kept_size > _MOSTLY * shape.element_size
    is_between = (shape.around(kept, -2, -1) > 0) & (shape.around(kept, 1, 2) > 0)
    in_list = shape.within("<li>")
    prose = is_mostly_kept[group] & (is_between | in_list) & (chance > _HOPELESS)
    prose &= (shape.link_density < 0.5) | in_list
    is_unit = (shape.kind == CODE) | (shape.kind == TABLE)
    is_unit &= (shape.link_density < 0.5) | (chance > _HOPELESS)
    units = is_unit & (shape.around(kept, -3, 3) > 0) & (chance > _HOPELESS / 4)
    # A table that is much of the page is what the page is for, however many links it has.
    units |= (shape.kind == TABLE) & (shape.size > _LARGE_SHARE * shape.size.sum())
    gaps: Mask = (prose & (shape.kind == PARAGRAPH)) | units
    return gaps


def _facts(layout: Layout, shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """The price, date, place or version under the title: few words, but often the answer."""
    facts = np.zeros(shape.count, np.bool_)
    if shape.title < 0:
        return facts
    near = slice(shape.title + 1, shape.title + 1 + _FACT_REACH)
    texts = [block.text for block in layout.blocks[near]]
    if not texts:
        return facts
    is_price = np.array(find_prices(texts)) & (shape.link_density[near] < 0.5)
    facts[near] = is_price & (is_price.cumsum() <= 2)
    if not metadata.published:  # an article's date and author are reported apart
        is_line = (shape.length[near] < 100) & (shape.link_density[near] < 0.5)
        is_line &= shape.around(kept, 0, 3)[near] > 0
        has_figure = is_line & np.array([any(map(str.isdigit, text[:100])) for text in texts])
        facts[near] |= has_figure
        facts[near][1:] |= has_figure[:-1] & is_line[1:]  # a place follows its date
        facts[near][0] |= is_line[0] and has_figure[1:2].any()  # or comes between it and the title
    facts[shape.title] = facts.any()
    facts &= shape.kind != IMAGE
    return facts


def _prices(layout: Layout, shape: Shape, kept: Mask) -> Mask:
    """A price between two kept lines belongs to one of them."""
    prices: Mask = ~kept & (shape.around(kept, -1, -1) > 0) & (shape.around(kept, 1, 1) > 0)
    prices &= shape.kind != IMAGE
    prices[prices] = find_prices([layout.blocks[at].text for at in np.flatnonzero(prices)])
    return prices


def _headings(shape: Shape, kept: Mask) -> Mask:
    """A heading stays with the text under it, and with a kept subheading."""
    is_heading = (shape.kind == HEADING) & (shape.index != shape.title)
    section_kept = np.bincount(shape.heading, shape.size * kept * (shape.kind != HEADING))
    section_size = np.bincount(shape.heading, shape.size * (shape.kind != HEADING))
    leads: Mask = (
        is_heading
        & (section_kept > section_size / 2)[shape.heading]
        & (shape.around(kept, 1, 2) > 0)
    )
    leads[:-1] |= is_heading[:-1] & (leads[1:] & (shape.level[:-1] < shape.level[1:]))
    return leads


def _images(layout: Layout, shape: Shape, metadata: Metadata, kept: Mask) -> Mask:
    """A description of a picture within the kept text, unless the text beside it says the same."""
    images: Mask = (shape.kind == IMAGE) & (shape.length > _MIN_IMAGE_TEXT)
    images &= (shape.around(kept, -1, -1) > 0) & (shape.around(kept, 1, 1) > 0)
    images &= ~shape.within("product", "card", "carousel", at_most=0.9)
    seen = {metadata.title.lower()}
    for index in np.flatnonzero(images).tolist():
        alt = layout.blocks[index].text[2:-1].lower()
        beside = [layout.blocks[at].text for at in (index - 1, index + 1, shape.heading[index])]
        said = set(f"{metadata.title} {' '.join(text[:300] for text in beside)}".lower().split())
        words = alt.split()
        informs = len(alt) > _LONG_IMAGE_TEXT or _INFORMATIVE.search(alt) is not None
        images[index] = (
            informs and alt not in seen and 2 * sum(word in said for word in words) < len(words)
        )
        seen.add(alt)
    return images
