"""What an icon says, where it stands for a word: in a table cell, or before a list item."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import drawings
from odysseus_web_mcp.extract.html.walk.visibility import Attributes, hides_itself
from odysseus_web_mcp.text.characters import one_line

TICK, CROSS, DASH = drawings.TICK, drawings.CROSS, drawings.DASH
_UNKNOWN = "[icon]"  # an empty cell would read as "no"
_MARKS = {
    CROSS: "cross xmark times x close no not false cancel unchecked unavailable unsupported clear "
    "ban off excluded kreuz nein",
    TICK: "check checkmark tick yes true done ok checked included supported available haken ja",
    DASH: "minus dash remove",
}
_COLORS = (
    ("red", CROSS, re.compile(r"-(?:red|rose|danger)\b")),
    ("green", TICK, re.compile(r"-(?:green|emerald|success)\b")),
)
_SHAPES = frozenset({"path", "polyline", "polygon", "circle", "rect", "line"})
_CELL_CLASS = re.compile(
    r"(?<!\S)(?:(?:is|table|feature|status)-+)?"
    r"(?:yes|no|check|tick|cross|included|excluded|(?:un)?available|(?:un)?supported)(?!\S)"
)
_WORDS = {mark: frozenset(words.split()) for mark, words in _MARKS.items()}
_NAME_WORD = re.compile("[A-Z]?[a-z]+|X")
# Utility classes whose words only look like an icon's name.
_NOT_A_NAME = re.compile(
    r"\bno-(?!alt)\S+|\S*-x-(?:\d|auto|hidden|scroll)\S*|\S+-x-?\d\S*|\bclear\b"
)
_NAMING = ("class", "data-icon", "data-lucide", "data-testid", "icon", "name")
_ADDRESSES = ("src", "data-src", "href", "xlink:href")
_LABELS = ("aria-label", "alt", "title", "data-tooltip", "data-original-title")
_FILE_NAME = re.compile(r"\.(?:svg|png|gif|webp|jpe?g)$|^\w+(?:[_-]\w+)+$|\bicon\b", re.I)
_MAX_LABEL_CHARS = 80
_MAX_NODES = 12


def _mark(names: str) -> str:
    words = {word.lower() for word in _NAME_WORD.findall(_NOT_A_NAME.sub("", names[:400]))}
    return next((mark for mark, known in _WORDS.items() if not known.isdisjoint(words)), "")


def tick_or_cross(attributes: Attributes) -> str:
    """ "✓", "✗" or "–" for an icon, judged by its class, label and file name."""
    names = [attributes.get(key) or "" for key in (*_NAMING, "aria-label")]
    for key in _ADDRESSES:
        address = attributes.get(key)
        if address and not address.startswith("data:"):
            names.append(re.split("[/#]", address.partition("?")[0][-80:])[-1])
    return _mark(" ".join(names))


def mark_of(node: LexborNode, attributes: Attributes) -> str:
    """By its name, or else by what it draws."""
    return tick_or_cross(attributes) or (drawings.drawn_mark(node) if node.tag == "svg" else "")


def _by_color(svg: LexborNode, classes: str) -> str:
    """A drawing that we read and don't know may be a red heart or a green arrow."""
    is_drawn = any(part.tag in _SHAPES for part in islice(svg.traverse(), _MAX_NODES))
    for color, mark, names in _COLORS:
        if names.search(classes):
            return f"[{color} icon]" if is_drawn else mark
    return _UNKNOWN


def cell_icon(cell: LexborNode) -> str:
    """For a cell without text: its icon's label in the page's own words, or else a mark."""
    mark = unknown = ""
    pending = [cell]
    for _ in range(_MAX_NODES):
        if not pending:
            break
        node = pending.pop()
        attributes = node.attributes
        classes = attributes.get("class") or ""
        if node.tag in ("a", "button", "path") or hides_itself(attributes):
            continue
        if node.tag == "input":
            if attributes.get("type") == "checkbox" and "checked" in attributes:
                return TICK
            continue
        labels = [attributes.get(key) or "" for key in _LABELS]
        if node.tag == "title" or "material-" in classes:  # an icon font's text is a name
            text = node.text(deep=False).strip()
            labels.append(text if node.tag == "title" else _mark(text))
        label = one_line(next(filter(None, labels), ""))
        if label and len(label) <= _MAX_LABEL_CHARS and not _FILE_NAME.search(label):
            return label
        if node is not cell or _CELL_CLASS.search(classes[:400].lower()):
            mark = _mark(label) or mark_of(node, attributes) or mark
        if node.tag == "svg" and not mark:
            unknown = _by_color(node, classes[:400])
        pending += reversed(list(islice(node.iter(), _MAX_NODES)))
    return mark or unknown
