"""Tells a former price from the current one, where only an external style sheet strikes it out.

One named "regular" or "list" is former only beside a lower one that is named as current. In a table
cell, only `FORMER_CLASSES` count. Tests: test_styled_meaning.py, test_lookalikes.py.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import Attributes, element_beside, short_text

FORMER_CLASSES = """old-price price-old oldprice was-price price-was price--was price--old
    price__old price__was old_price oldPrice compare-at-price price--compare streichpreis
    alter-preis prix-barre ancien-prix precio-anterior precio-antes preco-antigo"""
DOUBTFUL_CLASSES = "was old before original regular compare compare-at rrp msrp uvp"
_ANY_FORMER_WORD = re.compile(
    r"old|was|prev|former|before|compare|crossed|slashed|strike|struck|regular|list|orig|retail"
    r"|normal|standard|rrp|msrp|uvp"
)
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SURE = r"(?:old|was|previous|former|compare ?at|crossed|slashed|strike|struck)(?:d| ?out)?"
_FORMER = re.compile(rf"\b(?:(?!strike price){_SURE} ?price\b|{_SURE}(?:,|$))|strike ?through")
# Shops use these names for their only price, too.
_MAYBE_FORMER = re.compile(
    r"\b(old|was|orig|original|compare|before|prev|previous|former|strike|rrp|msrp|uvp)(?:price)?\b"
)
# These also name one of several prices that all hold: "standard" beside "student".
_TIER = re.compile(r"\b(regular|list|retail|normal|standard)(?:price)?\b")
_NAMES_PRICE = re.compile("price|strike ?through(?!.*(?:title|container))")
_NEGATIONS = frozenset({"has", "with", "no", "not", "without", "group"})
_PRICE_WORDS = frozenset({"price", "preis", "product", "amount", "value"})
_CURRENT_WORDS = frozenset(
    {"sale", "sales", "selling", "special", "final", "current", "actual", "now", "new"}
    | {"discount", "discounted", "offer", "promo", "our", "your"}
)
_OTHER_AMOUNT = re.compile(
    r"unit|sav(?:e|ing)|\boff\b|\bper\b|month|ship|member|subscri|vat|tax|[%/]", re.IGNORECASE
)
_CURRENCY = re.compile(r"[$€£¥₹]|\b[A-Z]{3}\b")
_FIGURE = re.compile(r"\d(?:[\d.,]{0,12}\d)?+(?! ?%)")


def may_be_former(names: str) -> bool:
    """A quick test of classes or a test id, to spare most elements `is_former_price`."""
    names = names.lower()
    return ("price" in names or "through" in names) and _ANY_FORMER_WORD.search(names) is not None


def is_former_price(node: LexborNode, attributes: Attributes) -> bool:
    """Its name says so. If the name leaves doubt, a lower price must stand beside it."""
    if node.tag in ("td", "th"):  # its column says which price it is
        return False
    names, text = _names(attributes), short_text(node)
    of_price = ",".join(name for name in names if _NAMES_PRICE.search(name))
    amounts = _amounts(text)
    if len(amounts) != 1:
        return False
    if _FORMER.search(of_price):
        return True
    said = ",".join(names) if _CURRENCY.search(text) else of_price
    match = _MAYBE_FORMER.search(said) or _TIER.search(said)
    if match is None or re.search(r"\b(?:tax|vat)\b", of_price):
        return False
    own = set(" ".join(names).split())
    for words, amount in _amounts_beside(node):
        is_price = any("price" in word or "preis" in word for word in words)
        is_price &= match.re is not _TIER or words <= own | _PRICE_WORDS
        is_current = is_price or not _CURRENT_WORDS.isdisjoint(words)
        if is_current and match[1] not in words and 0 < amount < max(amounts):
            return True
    return False


def _names(attributes: Attributes) -> list[str]:
    """Each class and test id as words in lower case, except those such as "has-old-price"."""
    names = f"{attributes.get('data-testid') or ''} {attributes.get('class') or ''}"[:400]
    each = ([word.lower() for word in _WORD.findall(name)] for name in names.split())
    return [" ".join(words) for words in each if _NEGATIONS.isdisjoint(words)]


def _amounts(text: str) -> set[float]:
    """A separator before one or two last digits is the decimal one."""
    figures = _FIGURE.findall(text) if len(text) < 60 else []
    return {float(re.sub(r"[.,](?!\d\d?$)", "", figure).replace(",", ".")) for figure in figures}


def _amounts_beside(node: LexborNode) -> Iterator[tuple[set[str], float]]:
    """The near siblings that show one amount, each with the words that name it."""
    for side in ("prev", "next"):
        near = element_beside(node, side)
        for other in filter(None, (near, near and element_beside(near, side))):
            names, text = _names(other.attributes), short_text(other)
            amounts = _amounts(text)
            if len(amounts) == 1 and not _OTHER_AMOUNT.search(" ".join([*names, text])):
                words = {"new"} if other.tag == "ins" else set(" ".join(names).split())
                yield words, max(amounts)
