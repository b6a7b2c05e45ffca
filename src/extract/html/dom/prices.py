"""Tells a former price from the current one, where only an external style sheet strikes it out."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.dom.visibility import Attributes, short_text

_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FORMER = re.compile(
    r"\b(?:old|was|previous|former|compare ?at|crossed|slashed|strike|struck)"
    r"(?:price|d|out|through)?\b"
)
# Shops use these names for their only price, too.
_MAYBE_FORMER = re.compile(
    r"\b(?:old|was|regular|list|orig|original|compare|retail|normal|standard|before|prev|rrp|msrp|uvp)"
    r"(?:price)?\b"
)
_NAMES_PRICE = re.compile("price|strike ?through(?!.*(?:title|container))")
_NEGATIONS = frozenset({"has", "with", "no", "not", "without", "group"})
_CURRENT = re.compile("price|preis|sale|special|final|current|now|new", re.IGNORECASE)
_OTHER_AMOUNT = re.compile(
    r"unit|sav(?:e|ing)|\boff\b|\bper\b|month|ship|member|subscri|vat|tax|[%/]", re.IGNORECASE
)
_CURRENCY = re.compile(r"[$€£¥₹]|\b[A-Z]{3}\b")
_FIGURE = re.compile(r"\d(?:[\d.,]{0,12}\d)?+(?! ?%)")


def is_former_price(node: LexborNode, attributes: Attributes) -> bool:
    """Its class says so. If the class leaves doubt, a lower price must stand beside it."""
    names = [
        " ".join(words)
        for name in (attributes.get("class") or "")[:400].split()
        if _NEGATIONS.isdisjoint(words := [word.lower() for word in _WORD.findall(name)])
    ]
    of_price = ",".join(name for name in names if _NAMES_PRICE.search(name))
    is_sure = _FORMER.search(of_price) is not None
    text = short_text(node)
    is_likely = _MAYBE_FORMER.search(",".join(names) if _CURRENCY.search(text) else of_price)
    if not (is_sure or is_likely) or len(own := _amounts(text)) != 1:
        return False
    return is_sure or any(0 < other < max(own) for other in _prices_beside(node))


def _amounts(text: str) -> set[float]:
    """A separator before one or two last digits is the decimal one."""
    figures = _FIGURE.findall(text) if len(text) < 60 else []
    return {float(re.sub(r"[.,](?!\d\d?$)", "", figure).replace(",", ".")) for figure in figures}


def _prices_beside(node: LexborNode) -> Iterator[float]:
    for side in ("prev", "next"):
        other = node
        for _ in range(4):
            if (other := getattr(other, side)) is None:
                break
            if other.is_element_node:
                names, text = other.attributes.get("class") or "", short_text(other)
                is_price = other.tag == "ins" or _CURRENT.search(names, 0, 400)
                is_other = _OTHER_AMOUNT.search(f"{names[:400]} {text}")
                if is_price and not is_other and len(amounts := _amounts(text)) == 1:
                    yield from amounts
