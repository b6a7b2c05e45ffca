"""Rules for the blocks whose markup says what they are part of: posts, tabs, footnotes, embeds."""

from collections import defaultdict

import numpy as np

from odysseus_web_mcp.extract.html.content.selection import Selection
from odysseus_web_mcp.extract.html.content.shape import Mask
from odysseus_web_mcp.extract.html.walk.blocks import (
    EMBED,
    ENDPOINT,
    NOTE,
    PARAGRAPH,
    POST_DETAILS,
    TAB,
)

_TAB_SHARE = 0.1  # of a set's text; the model often keeps only the first panel
_MAX_SMALL_PRINT = 500  # outside an article, a longer note in the footer is legal terms
_MAX_OPENING_CHARS = 800  # with more, it is an article that has comments
_THREAD_SHARE = 0.4  # of the kept text
_SURE = 0.8
_MAX_DETAIL_CHARS = 200  # a longer block beside a post's body is left to the model


def posts_of_thread(page: Selection) -> Mask | None:
    """In a thread: every post, however short, and none of the profiles and buttons around them."""
    if not page.layout.posts:
        return None
    blocks, shape = page.layout.blocks, page.shape
    in_post = np.array([block.post >= 0 for block in blocks])
    details = np.array([block.part == POST_DETAILS for block in blocks])
    is_sure = page.chance > _SURE  # a body that was not found whole
    is_text = is_sure & (shape.path_mean(is_sure & (shape.prose > 0)) > 0)
    is_stamp = details & (shape.length < _MAX_DETAIL_CHARS) & ~is_text
    kept: Mask = page.kept & ~is_stamp
    bodies = in_post & ~details
    if _is_thread(page, kept, bodies):
        kept &= ~(details & shape.within("signature"))
        kept |= bodies & page.is_text
        # A lone line between the title and the first post is the thread's state, such as "Closed".
        state = shape.title + 1
        if state and in_post.argmax() == state + 1 and not shape.linked[state]:
            kept[state] |= page.eligible[state] & page.is_text[state]
        is_quote = bodies & (shape.kind == PARAGRAPH) & shape.within("<blockquote>", "quote")
        kept &= ~(is_quote & page.copies(among=page.is_text, of=page.is_text))
        # The markup has settled these, so the model's doubt must not warn of text left out.
        page.chance[~kept & (bodies | is_stamp | ~page.eligible)] = 0
    return kept


def _is_thread(page: Selection, kept: Mask, bodies: Mask) -> bool:
    """Whether the posts are what the page is for, and not comments on something else."""
    size = page.shape.size
    if page.metadata.is_thread or size @ (kept & bodies) > _THREAD_SHARE * (size @ kept):
        return True
    opening = size @ (kept & ~bodies)  # an opening post may have markup of its own
    if page.metadata.is_one_product or size @ bodies < opening:
        return False
    are_comments = size @ (bodies & page.shape.within("comment", "review")) > size @ bodies / 2
    return bool(opening < _MAX_OPENING_CHARS or not (are_comments or page.is_article))


def marked_parts(page: Selection) -> Mask | None:
    """Tabs, footnotes, API paths and embeds that belong to the kept text."""
    groups: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, block in enumerate(page.layout.blocks):
        if block.part in (TAB, NOTE, ENDPOINT, EMBED):
            groups[block.part, index if block.part == EMBED else block.group].append(index)
    if not groups:
        return None
    kept, is_prose = page.kept, page.shape.prose > 0
    found = np.zeros(page.shape.count, np.bool_)
    for (part, group), members in groups.items():
        first, last = members[0], members[-1]
        before, after = kept[max(first - 2, 0) : first].any(), kept[last + 1 : last + 4].any()
        if part == NOTE:
            is_long = page.shape.size[members].sum() > _MAX_SMALL_PRINT
            is_small_print = is_long and not (page.is_article or page.eligible[first])
            found[members] = kept[group] and not is_small_print
        elif part == TAB:
            found[members] = _wanted_in_tabs(page, members, bool(before and after))
        elif part == ENDPOINT:
            found[members] = (before or after) and page.eligible[first]
            described = slice(last + 1, last + 4)
            found[described] |= found[first] & page.eligible[described] & is_prose[described]
        else:
            is_led_in = first > 0 and kept[first - 1]
            found[members] = page.eligible[first] and (is_led_in or (before and after))
    return found


def _wanted_in_tabs(page: Selection, members: list[int], is_within_text: bool) -> Mask | bool:
    shape = page.shape
    size, kept = shape.size[members], page.kept[members]
    is_text = size @ shape.link_density[members] < size.sum() / 2
    if not (size @ kept > _TAB_SHARE * size.sum() or (is_within_text and is_text)):
        return False
    wanted: Mask = page.is_text[members] & page.eligible[members]
    is_label = np.array([page.layout.blocks[at].is_tab_label for at in members])
    wanted &= is_label | (shape.link_density[members] < 0.5)
    return wanted
