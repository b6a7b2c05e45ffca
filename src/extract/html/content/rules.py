"""Corrections to the model's choice. `RULES`, at the end, lists them in the order they run.

A rule returns the blocks that it applies to, or None if it doesn't apply to this page.
"""

import re
from collections.abc import Callable

import numpy as np

from odysseus_web_mcp.extract.html.content.interruptions import find_promotions, repeats
from odysseus_web_mcp.extract.html.content.marked_parts import marked_parts, posts_of_thread
from odysseus_web_mcp.extract.html.content.selection import Selection, clutter
from odysseus_web_mcp.extract.html.content.shape import Mask, indices
from odysseus_web_mcp.extract.html.content.wording import find_prices
from odysseus_web_mcp.extract.html.walk.blocks import CODE, HEADING, IMAGE, PARAGRAPH, TABLE

_NOTE = re.compile(r"note(?!book)|warning|caution|callout|admonition|\btip\b")
_ARTICLE_CHARS = 800
_LITTLE_TEXT = 250
_MIN_SECTION_CHARS = 100
_MAX_HOLE_CHARS = 80
_MOSTLY = 0.8
_LARGE_SHARE = 0.3
_UNLIKELY = 0.2
_FACT_REACH = 12  # blocks after the title
_MIN_IMAGE_TEXT = 20
_LONG_IMAGE_TEXT = 120
# The text of a stock photo adds nothing to an article; that of a chart or a screenshot does.
_INFORMATIVE = re.compile(
    r"chart|graph\b|diagram|\bplot|\bmap\b|figure|screenshot|schema|\d%|\b\d+\b\D+\b\d+\b"
)


def comments_after_article(page: Selection) -> Mask | None:
    if page.metadata.is_thread:
        return None
    shape = page.shape
    comments = shape.within("comment", at_most=0.95)
    article = page.kept & ~comments
    if page.metadata.is_article and not comments[max(shape.title, 0)]:
        article &= (page.kept & comments).cumsum() == 0
    else:
        article &= shape.within("article") & shape.within("content", "prose")
    is_after = shape.index > np.flatnonzero(article).max(initial=0)
    return comments & is_after if shape.prose @ article > _ARTICLE_CHARS else None


def comments_outside_thread(page: Selection) -> Mask | None:
    size, comments = page.shape.size, page.shape.within("comment")
    return comments if size @ (page.kept & comments) < size @ page.kept / 2 else None


def whole_of_plain_page(page: Selection) -> Mask | None:
    """All but the boilerplate and the menus; only <main>, if the page marks it."""
    if not page.is_plain:
        return None
    shape, kept, eligible = page.shape, page.kept, page.eligible
    marked = shape.within("<main>", "<article>")
    if shape.size @ (marked & kept) > _MOSTLY * (shape.size @ kept):
        own = marked | (shape.index == shape.title)
    else:
        group = shape.larger[shape.element]
        is_menu = (shape.totals(shape.linked) > 0.6 * shape.element_size)[group] & (group > 1)
        links = indices([len(block.spots) for block in page.layout.blocks])
        own = ~(is_menu & (shape.link_density > 0.5)) & ~((shape.link_density > 0.6) & (links > 2))
    is_sure = (page.strict_chance > 0.6) & ~shape.within("<nav>", "<footer>") & ~clutter(shape)
    whole: Mask = (own & eligible) | (kept & (eligible | is_sure))
    return whole if whole.any() or not eligible.any() else eligible.copy()


def runners_up(page: Selection) -> Mask | None:
    """The next likeliest blocks, when the model keeps almost nothing."""
    if page.is_plain or page.shape.size @ page.kept >= _LITTLE_TEXT:
        return None
    return page.is_text & (page.strict_chance > float(page.strict_chance.max()) / 4)


def reviews_of_product(page: Selection) -> Mask | None:
    """Buyers' opinions, once the product has been described."""
    shape = page.shape
    reviews = shape.within("review", at_most=0.9)
    if not page.metadata.is_one_product or (shape.title >= 0 and reviews[shape.title]):
        return None
    return reviews & ((shape.size * (page.kept & ~reviews)).cumsum() > _LITTLE_TEXT / 2)


def navigation_tables(page: Selection) -> Mask:
    shape = page.shape
    tables: Mask = (shape.kind == TABLE) & (shape.link_density > 0.2)
    return tables & shape.within("navigation", "<nav>", at_most=0.2)


def gaps(page: Selection) -> Mask:
    """What the model skipped in a run of text that it otherwise kept."""
    shape, chance = page.shape, page.chance
    is_mostly_kept = shape.totals(shape.size * page.kept) > _MOSTLY * shape.element_size
    is_between = page.kept_near(-2, -1) & page.kept_near(1, 2)
    in_list = shape.within("<li>")
    prose = is_mostly_kept[shape.group] & (is_between | in_list) & (chance > _UNLIKELY)
    prose &= (shape.link_density < 0.5) | in_list
    is_unit = (shape.kind == CODE) | (shape.kind == TABLE)
    is_unit &= (shape.link_density < 0.5) | (chance > _UNLIKELY)
    units = is_unit & page.kept_near(-3, 3) & (chance > _UNLIKELY / 4)
    # A table that is much of the page is what the page is for, however many links it has.
    units |= (shape.kind == TABLE) & (shape.size > _LARGE_SHARE * shape.size.sum())
    found: Mask = (prose & (shape.kind == PARAGRAPH)) | units
    return found


def prose_within_article(page: Selection) -> Mask | None:
    """An article's higher threshold is meant for what surrounds it, not for its middle."""
    if not page.is_article or page.metadata.is_for_sale:
        return None
    shape, run = page.shape, page.kept.cumsum()
    is_likely = (shape.prose > 0) & (shape.link_density < 0.4) & (page.chance > 0.5)
    inside: Mask = is_likely & (run > 0) & (run < run[-1]) & page.is_text
    return inside


def tables_within_text(page: Selection) -> Mask:
    """A table of figures with kept text on both sides, even in a box that is named a widget."""
    shape = page.shape
    tables: Mask = (shape.kind == TABLE) & (shape.link_density < 0.2)
    return tables & (page.chance > _UNLIKELY / 2) & page.kept_near(-3, -1) & page.kept_near(1, 3)


def rest_of_lists(page: Selection) -> Mask:
    """A list that is mostly kept is kept whole, even items that are only a link."""
    in_list = page.shape.within("<li>")
    run, size = np.cumsum(~in_list), page.shape.size * in_list
    is_mostly_kept = np.bincount(run, size * page.kept) > _MOSTLY * np.bincount(run, size)
    rest: Mask = in_list & is_mostly_kept[run] & page.is_text
    return rest & ~page.shape.within("post", "card", at_most=0.5)


def _is_manual(page: Selection) -> bool:
    is_dated = page.metadata.published or page.metadata.is_thread
    return not is_dated and CODE in page.shape.kind[page.kept]


def holes_in_manual(page: Selection) -> Mask | None:
    """In a manual, a few words between kept blocks are a type, a default or a cross-reference."""
    shape, kept = page.shape, page.kept
    if not _is_manual(page):
        return None
    run = np.cumsum(kept)
    is_short = np.bincount(run, shape.size * ~kept) < _MAX_HOLE_CHARS
    holes: Mask = is_short[run] & (run > 0) & (run < run[-1]) & page.is_text
    return holes & ~shape.within("post", "button", "signature", at_most=0.5)


def notes(page: Selection) -> Mask | None:
    """Warnings and footnotes of the kept text, which often sit in an <aside> or a <footer>."""
    shape = page.shape
    if "footnote" not in "".join(shape.names) and not shape.within("<aside>").any():
        return None
    is_note = [
        "footnote" in names or (tag == "aside" and bool(_NOTE.search(names)))
        for tag, names in zip(shape.tags, shape.names, strict=True)
    ]
    if not any(is_note):
        return None
    follows_kept = page.kept_near(-2, -1).take(shape.start, mode="clip")
    is_small = shape.element_size < shape.size @ page.kept / 2
    inside: Mask = shape.inherited(is_note & follows_kept & is_small, np.logical_or)[shape.element]
    return inside & page.is_text


def facts_under_title(page: Selection) -> Mask | None:
    """The price, date, place or version under the title: few words, but often the answer."""
    shape = page.shape
    near = slice(shape.title + 1, shape.title + 1 + _FACT_REACH)
    texts = [block.text for block in page.layout.blocks[near]]
    if shape.title < 0 or not texts:
        return None
    facts = np.zeros(shape.count, np.bool_)
    is_price = np.array(find_prices(texts)) & (shape.link_density[near] < 0.5)
    facts[near] = is_price & (is_price.cumsum() <= 2)
    if not page.metadata.published:  # an article's date and author are reported apart
        is_line = (shape.length[near] < 100) & (shape.link_density[near] < 0.5)
        is_line &= page.kept_near(0, 3)[near]
        has_figure = is_line & np.array([any(map(str.isdigit, text[:100])) for text in texts])
        facts[near] |= has_figure
        facts[near][1:] |= has_figure[:-1] & is_line[1:]  # a place follows its date
        facts[near][0] |= is_line[0] and has_figure[1:2].any()  # or comes between it and the title
    facts[shape.title] = facts.any()
    return facts & page.is_text


def prices_within_text(page: Selection) -> Mask:
    """A price between two kept lines belongs to one of them."""
    prices: Mask = ~page.kept & page.kept_near(-1, -1) & page.kept_near(1, 1) & page.is_text
    prices[prices] = find_prices([page.layout.blocks[at].text for at in np.flatnonzero(prices)])
    return prices


def outside_article_body(page: Selection) -> Mask | None:
    """Doubtful blocks around the one element that holds nearly all of an article."""
    if not page.is_article or page.is_plain:
        return None
    shape = page.shape
    kept_size = shape.totals(shape.size * page.kept)
    body = np.flatnonzero(kept_size >= 0.85 * kept_size[0])[-1]
    if shape.held[body] < 2 or kept_size[body] < 0.7 * shape.element_size[body]:
        return None
    doubtful: Mask = (page.chance < 0.85) & (shape.kind == PARAGRAPH)
    doubtful[shape.start[body] : shape.end[body]] = False
    return doubtful


def promotions_in_article(page: Selection) -> Mask | None:
    return find_promotions(page.layout, page.shape, page.kept) if page.is_article else None


def repeated_paragraphs(page: Selection) -> Mask | None:
    """Quoted posts, and copies for another screen size. A manual repeats itself on purpose."""
    suspects = page.shape.within("quote", "<blockquote>", "carousel", "mobile", "signature")
    suspects |= page.metadata.is_one_product or page.metadata.is_thread
    return None if page.is_plain else repeats(page.layout, page.shape, page.kept, suspects)


def repeated_sections(page: Selection) -> Mask | None:
    """A second copy of a whole section, such as one for another screen size."""
    shape, blocks = page.shape, page.layout.blocks
    if page.is_plain or page.metadata.is_thread or _is_manual(page):
        return None
    kept = np.flatnonzero(page.kept).tolist()
    first: dict[str, int] = {}
    is_copy = np.zeros(shape.count, np.bool_)
    is_copy[kept] = [first.setdefault(blocks[index].text, index) != index for index in kept]
    if shape.size @ is_copy < _MIN_SECTION_CHARS:
        return None
    copied = shape.totals(shape.size * is_copy)
    is_repeat = (copied > _MIN_SECTION_CHARS) & (
        copied > 0.9 * shape.totals(shape.size * page.kept)
    )
    inside: Mask = shape.inherited(is_repeat & (shape.held > 1), np.logical_or)[shape.element]
    return is_copy & inside


def headings_of_kept_text(page: Selection) -> Mask:
    """A heading stays with the text under it, and with a kept subheading."""
    shape = page.shape
    is_heading = (shape.kind == HEADING) & (shape.index != shape.title)
    size = shape.size * (shape.kind != HEADING)
    is_kept = np.bincount(shape.heading, size * page.kept) > np.bincount(shape.heading, size) / 2
    leads: Mask = is_heading & is_kept[shape.heading] & page.kept_near(1, 2)
    leads[:-1] |= is_heading[:-1] & leads[1:] & (shape.level[:-1] < shape.level[1:])
    return leads


def title_heading(page: Selection) -> Mask | None:
    """The heading over the kept text, if it says something that the page's title doesn't."""
    at = page.shape.title
    leads = at >= 0 and page.kept[at : at + _FACT_REACH].any()
    is_new = leads and page.layout.blocks[at].text not in page.metadata.title
    return page.shape.index == at if is_new else None


def informative_images(page: Selection) -> Mask:
    """A description of a picture within the kept text, unless the text beside it says the same."""
    shape, blocks, title = page.shape, page.layout.blocks, page.metadata.title
    images: Mask = (shape.kind == IMAGE) & (shape.length > _MIN_IMAGE_TEXT)
    images &= page.kept_near(-1, -1) & page.kept_near(1, 1)
    images &= ~shape.within("product", "card", "carousel", at_most=0.9)
    seen = {title.lower()}
    for index in np.flatnonzero(images).tolist():
        alt = blocks[index].text[2:-1].lower()
        beside = [blocks[at].text[:300] for at in (index - 1, index + 1, shape.heading[index])]
        said, words = set(" ".join([title, *beside]).lower().split()), alt.split()
        informs = len(alt) > _LONG_IMAGE_TEXT or _INFORMATIVE.search(alt) is not None
        is_new = alt not in seen and 2 * sum(word in said for word in words) < len(words)
        images[index] = informs and is_new
        seen.add(alt)
    return images


RULES: tuple[tuple[Callable[[Selection, Mask], None], Callable[[Selection], Mask | None]], ...] = (
    (Selection.remove, comments_after_article),
    (Selection.never_add, comments_outside_thread),
    (Selection.replace, whole_of_plain_page),
    (Selection.add, runners_up),
    (Selection.ban, reviews_of_product),
    (Selection.ban, navigation_tables),
    (Selection.remove, outside_article_body),
    (Selection.add, gaps),
    (Selection.add, prose_within_article),
    (Selection.force, tables_within_text),
    (Selection.add, rest_of_lists),
    (Selection.add, holes_in_manual),
    (Selection.force, notes),
    (Selection.add, facts_under_title),
    (Selection.add, prices_within_text),
    (Selection.remove, promotions_in_article),
    (Selection.replace, posts_of_thread),
    (Selection.remove, repeated_paragraphs),
    (Selection.remove, repeated_sections),
    (Selection.force, marked_parts),
    (Selection.add, headings_of_kept_text),
    (Selection.force, title_heading),
    (Selection.add, informative_images),
)
