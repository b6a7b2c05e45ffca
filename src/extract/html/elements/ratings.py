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
    rf"(?:[^\W\d]+:? ){{0,6}}{_NUMBER}"
    r"(?: ?(?:stars?(?: rating)?|sterne?n?|étoiles?|estrellas?|stelle|星))?"
    rf"(?:(?: ?/ ?| (?:out of|of|von|sur|de|su|van|av|из|z) )(?:5|10)(?:\.0)?"
    r"(?: [^\W\d]+){0,2})?\.?",
    re.IGNORECASE,
)
_SCALE = re.compile(
    r"st[ae]r|toile|strell|stelle|星|rat(?:ed|ing)|\d ?(?:/|[^\W\d][\w ]+) ?(?:5|10)", re.I
)
_STAR = re.compile("star(?!t)")
_HALF = re.compile("half")
_EMPTY = re.compile(r"star-o\b|empty|\bfar\b|regular|outline|_border|\boff\b|inactive")
_FULL = re.compile(r"fill|full|checked|\bactive|\bon\b")
_LIT = re.compile("yellow|amber|orange|gold|warning")
_ICON_TEXT = re.compile(r"\s*star(?:_[a-z]+)?\s*")  # in an icon font
_SCORE = re.compile(r"--rating: ?([0-5](?:\.\d\d?)?);")  # a higher one is on an unknown scale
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
        if part.tag != "style" and any(map(str.isalnum, text)) and not _ICON_TEXT.fullmatch(text):
            classes = (part.attributes.get("class") or "")[:400]
            if part.tag != "title" and not class_traits(classes) & SCREEN_READER:
                return ""
            labels.append(text.strip())
    score = _SCORE.search(
        f"--rating:{attributes.get('data-score')};{attributes.get('style')};"[:200]
    )
    stated = attributes.get("data-rating") or (score[1] if score else "")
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


def _row(node: LexborNode) -> list[LexborNode]:
    """Its children, or else the stars in a row that it is the first of."""
    if node.first_child is not None:
        return list(islice(node.iter(), 6))
    row: list[LexborNode] = []
    star: LexborNode | None = node
    while star is not None and star.first_child is None and _is_star(star) and len(row) < 6:
        row.append(star)
        star = element_beside(star, "next")
    return [] if _is_star(element_beside(node, "prev")) else row


def _is_star(node: LexborNode | None) -> bool:
    return node is not None and _STAR.search(_names(node)) is not None


def _names(icon: LexborNode) -> str:
    """With those of what it wraps, if it is a list's item."""
    parts = list(islice(icon.traverse(), 2 if icon.tag == "li" else 1))
    names = [(x.attributes.get(key) or "")[-200:] for x in parts for key in ("class", "src")]
    return " ".join([*names, icon.text(deep=False)[:20]])


def _counted(node: LexborNode) -> str:
    """Only where the names tell full stars from empty ones. Often a linked sheet does."""
    row = _row(node)
    if len(row) != 5 or not all(icon.tag == "svg" or _is_star(icon) for icon in row):
        return ""
    whole = [name for name in map(_names, row) if not _HALF.search(name)]
    full = sum(bool(_FULL.search(name)) and not _EMPTY.search(name) for name in whole)
    if not full and (len(whole) < 5 or any(map(_EMPTY.search, whole))):
        full = sum(not _EMPTY.search(name) for name in whole)
    if not all(map(_is_star, row)):  # drawings, whose names say only their colour
        full = 0
    lit = sum(bool(_LIT.search(name)) for name in whole)
    if 0 < lit < len(whole) and full in (0, len(whole)):
        full = lit
    return f"{full + (5 - len(whole)) / 2:g}/5 stars" if full and len(whole) > 3 else ""
