"""Features of cards: like boxes, each with a link, such as teasers and a shop's products.

Cards are the content of a listing, but only follow that of an article. What tells the two apart is
how much text the page has outside its cards, and how much of it comes before them.
"""

import numpy as np

from odysseus_web_mcp.extract.html.content.shape import Columns, PageShape, running

_MIN_CARDS = 3
_MAX_CARD_CHARS = 800


def describe_cards(shape: PageShape) -> Columns:
    path, elements = shape.path, len(shape.path)
    may_be_card = (shape.held > 1) & (shape.totals(shape.linked) > 0)
    may_be_card &= shape.element_size < _MAX_CARD_CHARS
    may_be_card &= np.bincount(path, may_be_card)[path] >= _MIN_CARDS
    may_be_card[0] = False
    card = shape.innermost(may_be_card)[shape.element]
    in_card, family = card > 0, path[card]

    is_scored = shape.spread(1) * (shape.index > shape.title)
    carded = shape.size * in_card * is_scored
    sizes = np.bincount(family, carded, elements)
    largest = sizes.argmax()
    prose = running(shape.prose * ~in_card * is_scored)
    first = np.full(elements, shape.count)
    np.minimum.at(first, family, shape.index)
    return {
        "card_blocks": shape.held[card] * in_card,
        "card_place": (shape.index - shape.start[card] + 1) / shape.held[card] * in_card,
        "cards_like_it": np.bincount(path)[family] * in_card,
        "cards_rank": sizes[family] / (sizes[largest] + 1),
        "cards_to_prose": sizes[family] / (sizes[family] + prose[-1] + 1),
        "prose_before_cards": prose[first[family]] * in_card,
        "other_cards_before": running(carded)[first[family]] * in_card,
        "page_cards_to_prose": float(sizes[largest] / (sizes[largest] + prose[-1] + 1)),
        "page_prose_before_cards": float(prose[first[largest]]),
    }
