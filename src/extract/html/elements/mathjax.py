"""What the output of MathJax 2 means, for pages that leave out the source and the MathML.

Its CommonHTML names each part. Its older HTML-CSS names only MathML's element, and places the parts
inside one box. Its SVG names only the glyphs.
"""

import re
from itertools import islice
from unicodedata import normalize

from selectolax.lexbor import LexborNode

Shape = tuple[str, tuple[str, ...], str]  # before, between and after an element's children

_NAMED: dict[str, Shape] = {
    "mjx-sup": ("^{", (), "}"),
    "mjx-sub": ("_{", (), "}"),
    "mjx-over": ("^{", (), "}"),
    "mjx-under": ("_{", (), "}"),
    "mjx-numerator": (r"\frac{", (), "}"),
    "mjx-denominator": ("{", (), "}"),
    "mjx-msqrt": (r"\sqrt{", (), "}"),
    "msqrt": (r"\sqrt{", (), "}"),
}
_TOP = re.compile(r"(?<![-\w])top: ?(-?\d{1,3}(?:\.\d+)?)em")
_GLYPH = re.compile(r"MJ[A-Z0-9]{2,12}-([0-9A-F]{2,3}|1?[0-9A-CEF][0-9A-F]{3}|1D[0-9A-F]{3})$")
_RISE = re.compile(r"translate\([-\d.]+, ?(-?\d+)")
_MAX_DEPTH = 30


def shape_of(span: LexborNode) -> Shape:
    name = _name(span)
    if name in _NAMED:
        return _NAMED[name]
    if "MJXp-script" in (span.attrs.get("class") or "").split():  # its preview
        is_low = "align:-" in (span.attrs.get("style") or "").replace(" ", "")
        return "_{" if is_low else "^{", (), "}"
    holder = _name(span.parent)
    if not name and holder == "mfrac":
        return r"\frac{", ("}{",), "}"
    if not name and holder in ("msubsup", "munderover"):
        tops = [_top(part) for part in span.iter()]
        signs = ["^{" if top < tops[0] else "_{" for top in tops[1:3]]
        if signs:
            return "", (signs[0], *["}" + sign for sign in signs[1:]]), "}"
    return "", (), ""


def _name(node: LexborNode | None) -> str:
    return (node.attrs.get("class") or "").partition(" ")[0] if node else ""


def _top(part: LexborNode) -> float:
    """Of its baseline, which an empty box of a known height holds in place."""
    top = _TOP.search(part.attrs.get("style") or "")
    strut = part.last_child
    style = strut.attrs.get("style") if strut and strut.is_element_node else ""
    height = re.search(r"height: ?(\d{1,3}(?:\.\d+)?)em", style or "")
    return (float(top[1]) if top else 0) + (float(height[1]) if height else 0)


class _UnreadableError(Exception):
    """The drawing has a part that we can't read, such as a matrix."""


def tex_of_svg(svg: LexborNode) -> str:
    """Nothing if any part is unknown, since the rest would be another formula."""
    try:
        return _drawn(svg, 0)
    except _UnreadableError:
        return ""


def _drawn(node: LexborNode, depth: int) -> str:
    """A glyph is named by its code point. Only places tell a script from a fraction's part."""
    glyph = _GLYPH.search(node.attrs.get("xlink:href") or node.attrs.get("href") or "")
    if glyph or node.tag == "text":
        text = normalize("NFKC", chr(int(glyph[1], 16))) if glyph else node.text()
        return text.replace("^", "ˆ")  # an accent, and no power
    if node.tag not in ("svg", "g", "a") or depth > _MAX_DEPTH:
        raise _UnreadableError
    parts = [part for part in node.iter() if part.tag not in ("defs", "title")]
    tags = [part.tag for part in parts]
    texts = ["" if part.tag == "rect" else _drawn(part, depth + 1) for part in parts]
    if tags[:1] == ["rect"] and len(parts) == 3:
        return rf"\frac{{{texts[1]}}}{{{texts[2]}}}"
    if texts[:1] == ["√"] and tags[1:2] == ["rect"]:
        return rf"\sqrt{{{''.join(texts[2:])}}}"
    if "rect" in tags:
        raise _UnreadableError
    return "".join(map(_placed, parts, texts))


def _placed(part: LexborNode, text: str) -> str:
    moved = _RISE.search(part.attrs.get("transform") or "")
    rise = moved[1] if moved else part.attrs.get("y") or ""
    if not re.fullmatch(r"-?\d{3,6}", rise):  # thousandths of an em
        return text
    first = next((x for x in islice(part.traverse(), 8) if x.tag in ("use", "text")), part)
    if "scale(0." not in (first.attrs.get("transform") or ""):
        raise _UnreadableError
    return f"{'_' if rise[0] == '-' else '^'}{{{text}}}"
