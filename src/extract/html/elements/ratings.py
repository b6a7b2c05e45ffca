"""The rating that a row of stars shows, from its label or else from its icons' names."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import SCREEN_READER, Attributes, class_traits
from odysseus_web_mcp.text.characters import one_line

TAGS = frozenset({"span", "div", "i", "p", "ul", "svg", "img"})
_NUMBER = r"\d{1,2}(?:[.,]\d{1,2})?"
_RATING = re.compile(
    rf"(?:[^\W\d]+:? ){{0,3}}{_NUMBER}(?: ?(?:stars?|sterne?n?|étoiles?|estrellas?|stelle|星))?"
    rf"(?:(?: ?/ ?| (?:out of|of|von|sur|de|su|van|av|из|z) )(?:5|10)(?:\.0)?"
    r"(?: [^\W\d]+){0,2})?\.?",
    re.IGNORECASE,
)
_SCALE = re.compile(
    r"st[ae]r|toile|strell|stelle|星|rat(?:ed|ing)|\d ?(?:/|[^\W\d][\w ]+) ?(?:5|10)", re.I
)
_HALF = re.compile("half")
_EMPTY = re.compile(r"star-o\b|empty|\bfar\b|regular|outline|\boff\b|inactive")
_FULL = re.compile(r"fill|full|checked|\bactive|\bon\b")
_MAX_NODES = 40


def rating_in(label: str | None) -> str:
    label = one_line((label or "")[:80])
    return label if _RATING.fullmatch(label) and _SCALE.search(label) else ""


def rating_of(node: LexborNode, attributes: Attributes) -> str:
    """Nothing if the element says it in words, or is a control with which to give one."""
    parts = list(islice(node.traverse(), _MAX_NODES))
    if len(parts) == _MAX_NODES or any(x.tag in ("input", "button", "a") for x in parts):
        return ""
    labels = [attributes.get(key) for key in ("aria-label", "title", "alt")]
    for part in parts:
        text = part.text(deep=False)
        if part.tag != "style" and any(map(str.isalnum, text)):
            classes = (part.attributes.get("class") or "")[:400]
            if part.tag != "title" and not class_traits(classes) & SCREEN_READER:
                return ""
            labels.append(text.strip())
    stated = attributes.get("data-rating") or ""
    if re.fullmatch(_NUMBER, stated) and stated != "0":
        labels.append(f"Rating: {stated}")
    return next(filter(None, map(rating_in, labels)), "") or _counted(node)


def _counted(node: LexborNode) -> str:
    """Only where the names tell full stars from empty ones. Often a colour does."""
    icons = [(part.attributes.get("class") or "")[:200] for part in islice(node.iter(), 6)]
    if len(icons) != 5 or not all("star" in name for name in icons):
        return ""
    whole = [name for name in icons if not _HALF.search(name)]
    full = sum(bool(_FULL.search(name)) and not _EMPTY.search(name) for name in whole)
    if not full and (len(whole) < 5 or any(map(_EMPTY.search, whole))):
        full = sum(not _EMPTY.search(name) for name in whole)
    return f"{full + (5 - len(whole)) / 2:g}/5 stars" if full and len(whole) > 3 else ""
