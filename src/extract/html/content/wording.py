"""The features that come from what a block says, rather than from where it is."""

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content import letters
from odysseus_web_mcp.extract.html.content.cues import CUES, LEADING_CUES, find_cues
from odysseus_web_mcp.extract.html.content.shape import Columns, Mask, PageShape, indices
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import CODE, HEADING, TABLE, Layout
from odysseus_web_mcp.text.characters import decode_entities

_OWN_TAGS = ("p", "li", "select", "div", "figcaption")
_TAG_CODES = {tag: code for code, tag in enumerate(_OWN_TAGS)}
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?[€円元]")
_MAX_STATED_CHARS = 30_000


def describe_wording(layout: Layout, shape: PageShape, metadata: Metadata) -> Columns:
    blocks = [layout.blocks[index] for index in shape.candidates.tolist()]
    texts = [block.text for block in blocks]
    tags = indices(list(map(_TAG_CODES.get, shape.tags, repeat(-1))))[shape.element]
    return {
        **{f"is_kind_{kind}": shape.kind == kind for kind in (HEADING, CODE, TABLE)},
        **{f"is_{tag}": tags == code for tag, code in _TAG_CODES.items()},
        "level": shape.level,
        "length": shape.length,
        "link_density": shape.link_density,
        "links": shape.spread(shape.links[shape.candidates]),
        "inline_button": shape.spread(["btn" in b.names or "button" in b.names for b in blocks]),
        **_characters(texts, shape),
        **_repeats(texts, shape, metadata),
        **_topic(shape),
        **_cues(texts, shape),
    }


def find_prices(texts: Sequence[str]) -> list[bool]:
    return [
        len(text) < 60 and ("$" in text or not text.isascii()) and _PRICE.search(text) is not None
        for text in texts
    ]


def _characters(texts: Sequence[str], shape: PageShape) -> Columns:
    is_price = shape.spread(find_prices(texts))
    counts, last = shape.letters.counts, shape.letters.last
    ends_sentence = (last == letters.STOP) | (last == letters.CLOSER)
    sampled = shape.letters.sample_length
    marks = counts[letters.COMMA] + counts[letters.STOP]
    prices, group = shape.totals(is_price), shape.larger[shape.element]
    sentences = shape.totals(ends_sentence * shape.size) / (shape.element_size + 1)
    is_cut = shape.spread([text.endswith(("…", "...", "…]")) for text in texts])
    return {
        "ends_sentence": ends_sentence,
        "path_sentences": shape.path_mean(ends_sentence),
        "path_cut_short": shape.path_mean(is_cut),
        "path_questions": shape.path_mean(shape.spread([text[-1] in "?？" for text in texts])),
        "path_prices": shape.path_mean(is_price),
        "cut_short_1": (shape.totals(is_cut) / (shape.held + 1))[group],
        "prices_1": (prices / (shape.held + 1))[group],
        "marks": marks,
        "marks_1": (100 * shape.totals(marks) / (shape.totals(sampled) + 1))[shape.group],
        "word_length": sampled / (counts[letters.OTHER] + 1),
        "digits": counts[letters.DIGIT] / sampled,
        "capitals": counts[letters.CAPITAL] / sampled,
        "dividers": (counts[letters.DIVIDER] + counts[letters.COLON]) / sampled,
        "sentences_1": sentences[group],
        "prices_2": prices[shape.larger[group]],
        "prices_before": np.where(shape.index > shape.title, is_price, 0).cumsum(),
        "prices_on_page": float(prices[0]),
    }


def _repeats(texts: Sequence[str], shape: PageShape, metadata: Metadata) -> Columns:
    """Quoted posts and layouts for two screen sizes repeat text, as does structured data."""
    starts = [text[:50] for text in texts]
    first: dict[str, int] = {}
    first_copy = shape.index.copy()
    first_copy[shape.candidates] = list(map(first.setdefault, starts, shape.candidates.tolist()))
    is_copy = first_copy != shape.index
    copied = shape.totals(is_copy * shape.size) / (shape.element_size + 1)
    # A recipe's steps are stated there too.
    data = metadata.linked_data
    is_stated = bool(data.article_text()) or not data.types.isdisjoint(("Recipe", "HowTo"))
    article = decode_entities(" ".join(data.body())[:_MAX_STATED_CHARS]) if is_stated else ""
    return {
        "copies": np.bincount(first_copy)[first_copy],
        "since_first_copy": shape.index - first_copy,
        "copied_near": shape.around(is_copy, -3, 3),
        "copied_1": copied[shape.larger[shape.element]],
        "in_stated_article": shape.spread([2 * (start[:30] in article) - 1 for start in starts])
        if article
        else 0.0,
    }


def _topic(shape: PageShape) -> Columns:
    """How much a block, and what is around it, shares with the page's title and description."""
    on_topic = shape.of_title + shape.of_summary
    density = shape.totals(on_topic) / (shape.totals(shape.letters.sample_length) + 50)
    group = shape.larger[shape.element]
    holds_summary = shape.totals((shape.in_summary > 0.8) & (shape.length > 25)) > 0
    share = shape.inherited(np.where(holds_summary, shape.share, 2), np.minimum)
    return {
        "share_with_summary": share[shape.element],
        "in_title": shape.in_title,
        "of_title": shape.of_title,
        "in_summary": shape.in_summary,
        "of_summary": shape.of_summary,
        "on_topic_1": density[group] / (density[0] + 1e-5),
        "on_topic_2": density[shape.larger[group]] / (density[0] + 1e-5),
        "path_in_title": shape.path_mean(shape.in_title),
        "path_in_summary": shape.path_mean(shape.in_summary),
        "heading_on_topic": shape.in_title[shape.heading],
    }


def _cues(texts: Sequence[str], shape: PageShape) -> Columns:
    """Each kind of cue: in the block, around it, and in the short line that leads its section."""
    bits = np.zeros(shape.count, "<u2")
    bits[shape.candidates] = find_cues(texts)
    has_cue = np.unpackbits(bits.view(np.uint8).reshape(-1, 2), 1, len(CUES), "little")
    is_label = (shape.length < 60) & (shape.link_density < 0.5)
    can_lead = has_cue[:, : len(LEADING_CUES)] * is_label[:, None]
    smallness = (100 * (1 - shape.share) * (shape.held > 1)).astype(np.uint8)
    leads = can_lead.take(shape.start, axis=0, mode="clip") * smallness[:, None]
    led = np.maximum(
        shape.inherited(leads, np.maximum)[shape.element], 90 * can_lead[shape.heading]
    )
    wider = shape.larger[shape.larger[shape.element]]
    sums = np.zeros((shape.count + 1, len(CUES)), np.float32)
    has_cue.cumsum(axis=0, out=sums[1:])
    near = (sums[shape.end[wider]] - sums[shape.start[wider]]) / (shape.held[wider] + 2)[:, None]
    says = dict(zip(CUES, has_cue.T, strict=True))
    labels = is_label & (shape.index > shape.title)
    buttons = says["buying"] & labels
    return {
        **_sections_passed(says, labels & (shape.kind == HEADING), shape),
        "buy_buttons": float(buttons.sum()),
        "buy_buttons_before": buttons.cumsum(),
        "first_buy_button": float(buttons.any() and buttons.argmax() - shape.title),
        "page_posting": float((says["posting"] & (shape.length < 80)).sum() / shape.count),
        **{f"says_{cue}": says[cue] / np.sqrt(shape.length) for cue in ("small_print", "appeals")},
        **{f"near_{cue}": near[:, index] for index, cue in enumerate(CUES)},
        **{f"led_by_{cue}": led[:, index] for index, cue in enumerate(LEADING_CUES)},
    }


def _sections_passed(
    says: dict[str, NDArray[np.uint8]], headings: Mask, shape: PageShape
) -> Columns:
    """After a heading such as "Related": how much prose lay between the title and that heading."""
    prose = (shape.prose * (shape.index > shape.title)).cumsum()
    columns: Columns = {}
    for cue in ("opinions", "teasers", "questions", "subject", "appeals"):
        found = says[cue] & headings
        first = found.argmax()
        columns[f"past_{cue}"] = (shape.index >= first) * (prose[first] + 1) * found[first]
    return columns
