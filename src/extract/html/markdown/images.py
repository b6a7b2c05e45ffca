"""Decides which alt texts are worth keeping."""

import re

from odysseus_web_mcp.extract.html.dom.visibility import Attributes
from odysseus_web_mcp.text.characters import one_line, weight

_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|avif)\b", re.IGNORECASE)
_FILE_NAME = re.compile(r"https?:|(?=.*[_-])[\w-]*$", re.IGNORECASE)
_DECORATION = re.compile(
    r"\b(?:logo|icon|avatar|thumbnail|placeholder|spacer|profile (?:photo|picture))\b"
)
_FORMULA_CLASS = re.compile(
    r"(?:^|\s)(?:(?:la)?(?:tex|math)|equation(?:_image)?|ql-img-\S+)(?:\s|$)"
)
_MIN_DESCRIPTION = 12
_MAX_DESCRIPTION = 500


def is_formula(classes: str) -> bool:
    return bool(classes) and _FORMULA_CLASS.search(classes) is not None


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
