"""Paragraphs inside the main text that are no part of it: promotions and credits."""

import re

import numpy as np

from odysseus_web_mcp.extract.html.content.shape import Mask, PageShape
from odysseus_web_mcp.extract.html.walk.blocks import PARAGRAPH, Block, Layout

_MAX_PROMOTION_CHARS = 250
_AD_LABEL = re.compile(
    r"\W*(?:advertisement|advert|anzeige|werbung|publicité|publicidade?|pubblicità|реклама"
    r"|(?:story|article|content) continues (?:below|after)[\w ]{0,20})"
    r"(?:\W+(?:scroll to continue|continue reading)[\w ]{0,20})?\W*",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(?:(?:also )?(?:read|see)(?: more| also| next)?|related(?: \w+)?|recommended|watch"
    r"|don['’]t miss|up next|lesen sie auch|[àa] lire aussi|lire aussi|lee también|leia também"
    r"|leggi anche|читайте также) ?[:|»>–—-]",
    re.IGNORECASE,
)
_APPEAL = re.compile(
    r"(?:^\W*|[.?!] )(?:(?:sign up|subscribe) (?:for|to) .{0,60}(?:newsletters?|inbox|channel)\b"
    r"|(?:follow|like) (?:us|[\w@ ]{1,40}) on (?:twitter|facebook|instagram)\b"
    r"|click here to (?:sign up|subscribe|get the [\w ]{1,20} app)\b)"
    r"|^\W*(?:©|copyright\b).{0,80}all rights reserved",
    re.IGNORECASE,
)
_PHOTO_CREDIT = re.compile(
    r"\b(?:[PpFf]h?oto(?:graph)?(?: credit)?(?: ?[:/]| by\b| courtesy)|Getty|Shutterstock|Unsplash)"
    r"|[(/] ?(?:AP|AFP|EPA|REUTERS|Reuters|dpa)\b"
)


def find_promotions(layout: Layout, shape: PageShape, kept: Mask) -> Mask:
    """In an article: labels of advertisements, pointers to other stories, appeals and credits."""
    found: Mask = kept & (shape.kind == PARAGRAPH) & (shape.length < _MAX_PROMOTION_CHARS)
    is_caption = shape.within("caption", "<figure>", at_most=0.3)
    for index in np.flatnonzero(found).tolist():
        block = layout.blocks[index]
        is_credit = is_caption[index] and _PHOTO_CREDIT.search(block.text) is not None
        found[index] = is_credit or _is_promotion(block)
    return found


def _is_promotion(block: Block) -> bool:
    text = block.text
    if block.frames:  # a list item or a quotation
        return False
    if not block.spots:
        return bool(_AD_LABEL.fullmatch(text) or ("reserved" in text and _APPEAL.search(text)))
    is_pointer = 2 * block.link_chars > len(text) and _POINTER.match(text)
    return bool(is_pointer or _APPEAL.search(text))
