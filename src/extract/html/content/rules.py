"""Corrections to the model's choice. `RULES`, at the end, lists them in the order they run.

A rule returns the blocks that it applies to, or None if it doesn't apply to this page.
"""

import re
from collections.abc import Callable

import numpy as np

from odysseus_web_mcp.extract.html.content.interruptions import find_promotions
from odysseus_web_mcp.extract.html.content.marked_parts import marked_parts, posts_of_thread
from odysseus_web_mcp.extract.html.content.selection import Selection, clutter
from odysseus_web_mcp.extract.html.content.shape import Mask, Sums
from odysseus_web_mcp.extract.html.content.wording import find_prices
from odysseus_web_mcp.extract.html.walk.blocks import CODE, HEADING, IMAGE, PARAGRAPH, TABLE

_NOTE = re.compile(r"note(?!book)|warning|caution|callout|admonition|\btip\b")
_NOTE_MARK = re.compile(r"(?:\^\d+|\[\d+\]|[*†])$")
_ARTICLE_CHARS = 800
_LITTLE_TEXT = 250
_FEW_LINKS = 20
_MIN_SECTION_CHARS = 100
_MIN_REPEAT_CHARS = 60
_MAX_HOLE_CHARS = 80
_MOSTLY = 0.8
_LARGE_SHARE = 0.3
_UNLIKELY = 0.2
_POSSIBLE = 0.35
_MAX_LINE_CHARS = 100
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
        is_link_row = (shape.link_density > 0.6) & (shape.links > 2)
        own = ~(is_menu & (shape.link_density > 0.5)) & ~is_link_row
        if not (own & (shape.kind != HEADING)).any():  # an index, whose links are all that it has
            own[:] = True
    if len(page.layout.hrefs) > _FEW_LINKS and shape.prose @ kept > _LITTLE_TEXT:
        # An old site has menus and footers too, and only the model can tell them.
        is_within = (kept.cumsum() > 0) & (kept[::-1].cumsum()[::-1] > 0)
        own &= is_within | (page.chance > _UNLIKELY) | (shape.index == shape.title)
    is_sure = (page.strict_chance > 0.6) & ~shape.within("<nav>", "<footer>") & ~clutter(shape)
    whole: Mask = (own & eligible) | (kept & (eligible | is_sure))
    return whole if whole.any() or not eligible.any() else eligible.copy()


def reviews_of_product(page: Selection) -> Mask | None:
    """Buyers' opinions, once the product has been described."""
    shape = page.shape
    reviews = shape.within("review", at_most=0.9)
    if not page.metadata.is_one_product or (shape.title >= 0 and reviews[shape.title]):
        return None
    return reviews & ((shape.size * (page.kept & ~reviews)).cumsum() > _LITTLE_TEXT / 2)


def gaps(page: Selection) -> Mask:
    """What the model skipped in a run of text that it otherwise kept."""
    shape = page.shape
    is_mostly_kept = shape.totals(shape.size * page.kept) > _MOSTLY * shape.element_size
    is_between = page.kept_near(-2, -1) & page.kept_near(1, 2) & (shape.link_density < 0.5)
    lines: Mask = (shape.kind == PARAGRAPH) & (page.chance > _UNLIKELY)
    if page.is_article:  # there, short lines are mostly clutter
        lines &= shape.prose > 0
    return lines & is_mostly_kept[shape.group] & (is_between | shape.within("<li>"))


def listings_and_tables(page: Selection) -> Mask:
    """Those near kept text: the model, which is scored on words, drops too many of them."""
    shape, chance = page.shape, page.chance
    units: Mask = (shape.kind == CODE) | (shape.kind == TABLE)
    units &= (shape.link_density < 0.5) | (chance > _UNLIKELY)
    units &= (page.kept_near(-3, 3) & (chance > _UNLIKELY / 4)) | (chance > _POSSIBLE)
    # A table that is much of the page is what the page is for, however many links it has.
    units |= (shape.kind == TABLE) & (shape.size > _LARGE_SHARE * shape.size.sum())
    return units


def tables_within_text(page: Selection) -> Mask:
    """A table of figures between kept text or named as details, even in a box named a widget."""
    shape = page.shape
    tables: Mask = (shape.kind == TABLE) & (shape.link_density < 0.2)
    tables &= page.chance > _UNLIKELY / 2
    is_between = page.kept_near(-3, -1) & page.kept_near(1, 3)
    are_details = tables & shape.within("description", at_most=0.5) & (shape.index > shape.title)
    return (tables & is_between) | (are_details & ~page.copies(among=tables, of=tables))


def rest_of_lists(page: Selection) -> Mask:
    """A list that is mostly kept is kept whole, even items that are only a link."""
    in_list = page.shape.within("<li>")
    run, size = np.cumsum(~in_list), page.shape.size * in_list
    is_mostly_kept = np.bincount(run, size * page.kept) > _MOSTLY * np.bincount(run, size)
    rest: Mask = in_list & is_mostly_kept[run] & page.is_text
    rest &= ~page.shape.within("post", "card", at_most=0.5)
    return rest | _short_lines_under_heading(page) if page.is_article else rest


def _short_lines_under_heading(page: Selection) -> Mask:
    """Such as a recipe's steps, in any markup. An article's higher threshold would drop them."""
    shape, section = page.shape, page.shape.heading
    own = page.is_text & page.eligible  # a section runs on past the article's end

    def total(values: Sums | int) -> Sums:
        return np.bincount(section, values * own).astype(np.float64)[section]

    size, lines = total(shape.size), total(1)
    is_list = (lines > 3) & (size < _MAX_LINE_CHARS * lines) & (total(shape.linked) == 0)
    is_list &= total(shape.size * page.chance) > _POSSIBLE * size
    found: Mask = is_list & (section > shape.title) & own
    return found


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
    blocks = page.layout.blocks

    def is_announced(names: str, start: int) -> bool:
        return bool(_NOTE.search(names) or _NOTE_MARK.search(blocks[start - 1].text[-5:]))

    is_note = [
        "footnote" in names or (tag == "aside" and is_announced(names, start))
        for tag, names, start in zip(shape.tags, shape.names, shape.start.tolist(), strict=True)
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


def promotions_in_article(page: Selection) -> Mask | None:
    return find_promotions(page.layout, page.shape, page.kept) if page.is_article else None


def repeated_paragraphs(page: Selection) -> Mask | None:
    """Quoted posts, and copies for another screen size. A manual repeats itself on purpose."""
    shape = page.shape
    suspects = shape.within("quote", "<blockquote>", "carousel", "mobile", "signature")
    suspects |= page.metadata.is_one_product or page.metadata.is_thread
    is_long = page.kept & (shape.kind == PARAGRAPH) & (shape.length > _MIN_REPEAT_CHARS)
    if page.is_plain or not (is_long & suspects).any():
        return None
    # A song's refrain is repeated on purpose.
    is_refrain = shape.within("<blockquote>") & ~shape.within("post", at_most=0.5)
    return suspects & page.copies(among=is_long, of=~is_refrain)


def repeated_sections(page: Selection) -> Mask | None:
    """A second copy of a whole section, such as one for another screen size."""
    shape = page.shape
    if page.is_plain or page.metadata.is_thread or _is_manual(page):
        return None
    is_copy = page.copies(among=page.kept, of=page.kept)
    if shape.size @ is_copy < _MIN_SECTION_CHARS:
        return None
    copied, kept = shape.totals(shape.size * is_copy), shape.totals(shape.size * page.kept)
    is_repeat = (copied > _MIN_SECTION_CHARS) & (copied > 0.9 * kept)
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


Rule = Callable[[Selection], Mask | None]

# Beside each rule is what would miss it: a case in tests/cases, a test, or a page of a benchmark.
RULES: tuple[tuple[Callable[[Selection, Mask], None], Rule], ...] = (
    (Selection.remove, comments_after_article),  # trafilatura-snippets d40b56703345
    (Selection.never_add, comments_outside_thread),  # wcxb-dev 0594
    (Selection.replace, whole_of_plain_page),  # test_a_short_notice_is_not_padded_with_teasers
    (Selection.ban, reviews_of_product),  # test_a_product_is_described_once_and_its_reviews_…
    (Selection.add, gaps),  # thread-issue
    (Selection.add, listings_and_tables),  # test_a_product_keeps_its_price_and_specifications
    (Selection.force, tables_within_text),  # test_a_table_within_the_text_stays_though_its_box_…
    (Selection.add, rest_of_lists),  # wcxb-dev 2842
    (Selection.add, holes_in_manual),  # wcxb-dev 0674
    (Selection.force, notes),  # test_content_that_is_named_like_furniture_stays
    (Selection.add, facts_under_title),  # test_a_job_keeps_its_place_and_pay
    (Selection.add, prices_within_text),  # wcxb-dev 4112
    (Selection.remove, promotions_in_article),  # fundus-news uk-iNews_2025_01_28
    (Selection.replace, posts_of_thread),  # thread-forum, thread-answers, thread-issue
    (Selection.remove, repeated_paragraphs),  # wcxb-dev 4480
    (Selection.remove, repeated_sections),  # wcxb-dev 0247
    (Selection.force, marked_parts),  # api-method
    (Selection.add, headings_of_kept_text),  # api-method
    (Selection.force, title_heading),  # wcxb-dev 0338
    (Selection.add, informative_images),  # test_a_described_figure_stays
)
