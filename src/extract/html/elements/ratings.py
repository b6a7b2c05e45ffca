"""The rating that a row of stars shows, from its label, its icons' names or how it is filled."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import (
    SCREEN_READER,
    Attributes,
    class_traits,
    element_beside,
)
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
_NUMBERED = re.compile(r"(?<![a-z])(?:stars|a-star|star-rating)-{1,2}([1-5])([-_]5)?(?![\w-])")
_ROW = re.compile(r"star-?rating|rating-?stars|\bstars\b", re.IGNORECASE)
_BAR = re.compile("bar|meter|progress|histogram|graph|distribution", re.IGNORECASE)
_WIDTH = re.compile(r"(?<![-\w])width: ?(\d{1,3}(?:\.\d+)?)%")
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
    return next(filter(None, map(rating_in, labels)), "") or _counted(node) or _filled(node, parts)


def _filled(node: LexborNode, parts: list[LexborNode]) -> str:
    """One picture of five stars, which a class or a width fills. A chart of votes has bars."""
    classes = " ".join([(part.attributes.get("class") or "")[:200] for part in parts])
    if _BAR.search(classes):
        return ""
    numbers = _NUMBERED.findall(classes)
    beside = filter(None, (element_beside(node, side) for side in ("prev", "next")))
    is_one_star = any(_NUMBERED.search(x.attributes.get("class") or "", 0, 200) for x in beside)
    if len(numbers) == 1 and not is_one_star:
        whole, half = numbers[0]
        return f"{whole}{'.5' if half else ''}/5 stars"
    widths = _WIDTH.findall(" ".join([(x.attributes.get("style") or "")[:200] for x in parts[1:]]))
    if len(widths) == 1 and _ROW.search(classes) and 0 < float(widths[0]) <= 100:
        return f"{round(float(widths[0]) / 20, 1):g}/5 stars"
    return ""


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
