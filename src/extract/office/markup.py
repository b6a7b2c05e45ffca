"""The simple reading of markup whose text stands between its tags: XHTML and OpenDocument."""

import re
from html import unescape

_TAG = re.compile(r"<[^<>]*>")


def passages_of(markup: str, block_tag: re.Pattern[str]) -> list[str]:
    text = unescape(_TAG.sub("", block_tag.sub("\0", markup)))
    return [passage for passage in text.split("\0") if passage and not passage.isspace()]
