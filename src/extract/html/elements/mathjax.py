"""What the spans of MathJax 2 mean, for pages that leave out the source and the MathML.

Its CommonHTML names each part. Its older HTML-CSS names only MathML's element, and places the parts
inside one box.
"""

import re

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
