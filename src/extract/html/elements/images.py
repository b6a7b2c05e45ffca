"""Decides which alt texts are worth keeping."""

import re

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.text.characters import one_line, weight

_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|avif)\b", re.IGNORECASE)
_FILE_NAME = re.compile(r"https?:|(?=.*[_-])[\w-]*$", re.IGNORECASE)
_DECORATION = re.compile(
    r"\b(?:logo|icon|avatar|thumbnail|placeholder|spacer|profile (?:photo|picture))\b"
)
_FORMULA_CLASS = re.compile(
    r"(?:^|\s)(?:(?:la)?(?:tex|math)|\w*equation(?:_image)?|(?:inline|display)-?formula|ql-img-\S+)(?:\s|$)"
)
_FORMULA_FILE = re.compile(
    r"(?:/(?:maths?|equations?|formula[se]?|latex|eqns?)/[^/]+"
    r"|(?<![a-z])(?:eqn?|equation|formula|math|inline)[-_]?\d+)\.(?:png|gif|svg)",
    re.IGNORECASE,
)
_FORMULA_SIGN = re.compile(r"[\w)] ?[=^≤≥≠≈±] ?[-−\w(]|[√∑∫∂]|\bsqrt\(")
_NO_FORMULA = re.compile(r"://|[?&]\w+=|\w{16}")  # an address or an id
_VARIABLE = re.compile(r"[b-zα-ω]|[a-zA-Zα-ω]_[a-z\d]|alpha|theta|lambda|sigma|epsilon|phi|pi|mu")
_WORD = re.compile(
    r"(?<![^\W\d_])(?!sqrt|frac|arc|sinh|cosh|tanh|alpha|beta|gamma|delta|theta|lambda|sigma|omega)"
    r"[^\W\d_]{4,}",
    re.IGNORECASE,
)
TEXT_HOLDERS = frozenset({"p", "td", "dd", "center"})
_MIN_DESCRIPTION = 12
_MAX_DESCRIPTION = 500


def is_formula(classes: str) -> bool:
    return bool(classes) and _FORMULA_CLASS.search(classes) is not None


def plain_formula(image: LexborNode, attributes: Attributes) -> str:
    """Markdown for a formula whose alt text is not TeX: "E = mc^2", or "x squared"."""
    alt = one_line((attributes.get("alt") or "")[:_MAX_DESCRIPTION])
    is_named = _FORMULA_FILE.search((attributes.get("src") or "")[-80:]) is not None
    if _VARIABLE.fullmatch(alt):  # only in mid-sentence: an arrow's alt text may be "v"
        sides = [side.text_content if side else "" for side in (image.prev, image.next)]
        return f"${alt}$" if is_named or all((text or "").strip() for text in sides) else ""
    has_sign = _FORMULA_SIGN.search(alt) is not None
    if not (alt and (is_named or has_sign)) or _NO_FORMULA.search(alt) or _PICTURE.search(alt):
        return ""
    words = len(_WORD.findall(alt))
    if words > (3 if has_sign and is_named else 0) or (alt.isalpha() and len(alt) > 2):
        is_in_words = has_sign and words <= 3 and " " in alt  # "speed = distance / time"
        return f"![{alt}]" if is_named or is_in_words else ""
    return f"${alt}$"


def is_picture(href: str) -> bool:
    """A link to a larger copy, rather than a link that the image labels."""
    return _PICTURE.search(href) is not None


def alt_text(attributes: Attributes) -> str:
    if attributes.get("role") in ("presentation", "none") or attributes.get("width") in ("0", "1"):
        return ""
    alt = one_line(attributes.get("alt") or "")[:_MAX_DESCRIPTION].rstrip()
    return "" if _FILE_NAME.match(alt) or _PICTURE.search(alt) else alt


def is_symbol(alt: str) -> bool:
    """An emoji or a sign, drawn as a picture."""
    return len(alt) <= 8 and not any(map(str.isalnum, alt))


def is_description(alt: str) -> bool:
    return weight(alt) >= _MIN_DESCRIPTION and not _DECORATION.search(alt.lower())
