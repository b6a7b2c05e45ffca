"""The author and date as the page shows them beside its title, for when no markup states them."""

import re

from odysseus_web_mcp.extract.html.walk.blocks import PARAGRAPH, Layout
from odysseus_web_mcp.text.dates import iso_date

_BEFORE_TITLE, _AFTER_TITLE = 3, 8  # blocks
_MAX_LINE = 140
_ENTRY_CHARS = 30  # a list item with so long a link is an entry of an index, with its own date
_NAME = r"(?:Dr\.? )?[^\W\d_a-z][\w'’.-]*(?: [^\W\d_a-z][\w'’.-]*){1,2}?"
_NAME_END = r"(?= *$| *[|,·•/(—–-]| (?:on|in|Published|Posted|Updated|Last|\w+\.? \d)\b| \d)"
_BY_NAME = re.compile(
    rf"(?:^|[|·•/] *|\d{{4}} )(?i:(?:written |posted )?by|author):? ({_NAME}){_NAME_END}"
)
_ONLY_NAME = re.compile(_NAME)
_NAMED_AUTHOR = re.compile(r"author(?!i)|byline", re.IGNORECASE)
_NAMED_DATE = re.compile(r"publish|post|entry|article|blog|byline|meta|author", re.IGNORECASE)
_SAYS_PUBLISHED = re.compile(r"\b(?:published|posted|min read|by)\b", re.IGNORECASE)
_REVISED = re.compile(r"updated|modified|reviewed|edited", re.IGNORECASE)


def read_byline(layout: Layout) -> tuple[str, str]:
    """The author and the date of publication; either may be empty."""
    title = next((index for index, block in enumerate(layout.blocks) if block.level == 1), None)
    if title is None:
        return "", ""
    after = layout.blocks[title + 1 : title + 1 + _AFTER_TITLE]
    before = layout.blocks[max(title - _BEFORE_TITLE, 0) : title]
    author = published = ""
    for block in after + before:
        if block.kind == PARAGRAPH and len(block.text) <= _MAX_LINE:
            element = layout.elements[block.element]
            names = f"{block.names} {element.names} {layout.elements[element.parent].names}"
            author = author or _author(block.text, names)
            if not block.frames or block.link_chars < _ENTRY_CHARS:
                published = published or _published(block.text, names)
    return author, published


def _author(text: str, names: str) -> str:
    match = _BY_NAME.search(text)
    if match:
        return match[1]
    return text if _NAMED_AUTHOR.search(names) and _ONLY_NAME.fullmatch(text) else ""


def _published(text: str, names: str) -> str:
    """A bare date may be an event's, so its wording or class must say that it is the page's."""
    if not (_SAYS_PUBLISHED.search(text) or _NAMED_DATE.search(names)):
        return ""
    return iso_date(_REVISED.split(text)[0])
