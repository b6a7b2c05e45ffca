"""A product's price, currency and availability, from JSON-LD, microdata, RDFa or Open Graph.

Variants give a range. Only what the text lacks is given, and never a price that the page strikes
out beside another. Cases: price-json-ld, price-microdata.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.meta.json_ld import Item, LinkedData, listed, text_of
from odysseus_web_mcp.extract.html.walk.visibility import lineage

_MAX_OFFERS = 200
_PRICE = re.compile(r"\d[\d., ]{0,15}(?<![., ])")
_THOUSANDS_MARK = re.compile("['’\xa0\u2009\u202f]")
_CURRENCY = re.compile(r"[A-Z]{3}|[$€£¥₹]")
_FORMER_PRICE = re.compile("ListPrice|StrikethroughPrice|MSRP|SRP")
_TWO_PRICES = re.compile(r"\d[^\d\n]{0,5}~~[^~\n]+~~|~~[^~\n]+~~[^\d\n]{0,8}\d")
_FIELDS = ("price", "lowPrice", "highPrice", "priceCurrency", "availability")
_RDFA_FIELD = '[property~="{0}"], [property$=":{0}"], [property$="/{0}"], [rel$=":{0}"]'
_VALUE_KEYS = ("content", "href", "resource")
_AVAILABILITY = {
    words.replace(" ", "").replace("-", ""): words
    for words in (
        *("in stock", "out of stock", "sold out", "pre-order", "pre-sale", "back order"),
        *("discontinued", "limited availability", "in store only", "online only", "made to order"),
    )
} | {"oos": "out of stock"}


@dataclass(frozen=True, slots=True)
class Offer:
    """All of a product's offers together. Each field holds only digits or words of our own."""

    prices: tuple[str, ...] = ()  # the one price, or the lowest and the highest
    currency: str = ""
    availability: tuple[str, ...] = ()  # several, if its variants differ


def read_offer(items: list[Item], scopes: list[LexborNode], meta: Mapping[str, str]) -> Offer:
    """`scopes` are products in microdata or RDFa. A page with several products has no one offer."""
    sellers = [item for item in items if "offers" in item or "hasVariant" in item]
    variants = {id(x) for item in sellers for x in _dicts(item.get("hasVariant")) if x is not item}
    sellers = [item for item in sellers if id(item) not in variants]
    if len({text_of(item.get("name")) for item in sellers}) > 1:
        title = meta.get("og:title", "")
        sellers = [item for item in sellers if (text_of(item.get("name")) or "\0") in title][:1]
    # References let a short text name the same offers millions of times.
    each = (offer for item in sellers[:_MAX_OFFERS] for offer in _offers_of(item))
    stated = list(islice(each, 10 * _MAX_OFFERS))
    shared = {
        "price": meta.get("product:sale_price:amount")
        or meta.get("product:price:amount")
        or meta.get("og:price:amount"),
        "priceCurrency": meta.get("product:price:currency") or meta.get("og:price:currency"),
        "availability": meta.get("product:availability") or meta.get("og:availability"),
    }
    scopes = [scope for scope in scopes[:_MAX_OFFERS] if not _is_other_product(scope)]
    offers = [_merge(stated), _merge(_microdata(scopes[0]) if len(scopes) == 1 else [])]
    offers.append(_merge([shared]))
    priced = next((offer for offer in offers if offer.prices), Offer())
    availability = next((offer.availability for offer in offers if offer.availability), ())
    return Offer(priced.prices, priced.currency, availability)


def _is_other_product(scope: LexborNode) -> bool:
    """A teaser beside the page's text."""
    is_beside = any(node.tag in ("aside", "nav", "footer") for node in lineage(scope, 7))
    return is_beside and scope.css_first("h1") is None


def describe_offer(offer: Offer, shown: str) -> str:
    """A line with what the text that is `shown` lacks of the offer, or nothing."""
    facts = []
    if not all(_is_shown(price, shown) for price in offer.prices):
        facts.append(f"Price: {' to '.join(offer.prices)} {offer.currency}".rstrip() + ".")
    if not all(_is_stated(words, shown) for words in offer.availability):
        varies = ", by variant" if len(offer.availability) > 1 else ""
        facts.append(f"Availability: {' or '.join(offer.availability)}{varies}.")
    return " ".join(facts)


def describe_rating(data: LinkedData, shown: str) -> str:
    """A line with the page's rating, unless the text that is `shown` has it."""
    value, best, count = data.rating()
    if not value or not best or float(value) > float(best):
        return ""
    forms = {value, f"{float(value):.1f}", f"{float(value):.2f}"}
    figures = "|".join([x.replace(".", "[.,]") for x in forms if "." in x])
    whole = rf"|{value} ?(?:/|out of|stars)" if "." not in value else ""
    if re.search(rf"(?:{figures}{whole})(?![\d%])", shown):
        return ""
    return f"Rating: {value}/{best} ({count} ratings)." if count else f"Rating: {value}/{best}."


def _is_stated(words: str, shown: str) -> bool:
    """Not so in "back in stock" or "not in stock"."""
    return re.search(rf"(?<!back )(?<!not )(?<!when ){words}", shown.lower()) is not None


def _is_shown(price: str, shown: str) -> bool:
    """With any separators, beside a currency sign or code, and not struck out alone."""
    whole, _, cents = f"{_amount(price):.2f}".partition(".")
    figure = r"[., ]?".join(whole) + (f"[.,]{cents}" if int(cents) else "(?:[.,]00)?")
    for match in re.finditer(rf"{figure}(?![.,]?\d)", shown):
        before, after = shown[max(match.start() - 5, 0) : match.start()], shown[match.end() :][:5]
        if re.search(r"\d[.,]?$", before) or not _CURRENCY.search(before + after):
            continue
        # Beside a newer price, the stated one is out of date, and must not be given as current.
        line = shown[max(match.start() - 30, 0) : match.end() + 30]
        if "~~" not in before or _TWO_PRICES.search(line):
            return True
    return False


def _dicts(value: Any) -> list[Item]:
    return [item for item in listed(value)[:_MAX_OFFERS] if isinstance(item, dict)]


def _offers_of(product: Item) -> Iterator[Item]:
    for variant in (product, *_dicts(product.get("hasVariant"))):
        for offer in _dicts(variant.get("offers")):
            details = _dicts(offer.get("priceSpecification"))
            current = [d for d in details if not _FORMER_PRICE.search(text_of(d.get("priceType")))]
            current.sort(key=lambda detail: "referenceQuantity" in detail)  # a price per kilo last
            yield (current[0] if current else {}) | offer
            yield from _dicts(offer.get("offers"))


def _microdata(scope: LexborNode) -> list[Item]:
    offers = []
    is_rdfa = "typeof" in scope.attrs
    field = _RDFA_FIELD if is_rdfa else '[itemprop~="{0}"]'
    holders = scope.css('[typeof$="Offer"]' if is_rdfa else field.format("offers"))
    for holder in holders[:20] or [scope]:
        nodes = {name: holder.css_first(field.format(name)) for name in _FIELDS}
        offers.append(
            {
                name: next(filter(None, map(node.attributes.get, _VALUE_KEYS)), "") or node.text()
                for name, node in nodes.items()
                if node is not None
            }
        )
    return offers


def _merge(offers: list[Item]) -> Offer:
    prices: dict[float, str] = {}
    currency = ""
    states = []
    for offer in offers:
        stated = offer.get("availability")
        stated = text_of(stated.get("@id") if isinstance(stated, dict) else stated)
        state = re.sub(".*[/:]|[^a-z]", "", stated[-100:].lower())
        states.append(_AVAILABILITY.get(state, ""))
        code = text_of(offer.get("priceCurrency")).upper()
        if prices and code != currency:
            continue  # prices in two currencies make no range
        currency = code
        for value in map(offer.get, _FIELDS[:3]):
            match = _PRICE.search(_written(value))
            if match:
                prices.setdefault(
                    value if isinstance(value, float) else _amount(match[0]), match[0]
                )
        prices.pop(0, "")  # it stands for "ask us"
    ends = sorted({min(prices), max(prices)}) if prices else []
    return Offer(
        tuple(prices[amount] for amount in ends),
        currency if _CURRENCY.fullmatch(currency) else "",
        tuple(dict.fromkeys(filter(None, states))),
    )


def _written(price: Any) -> str:
    if isinstance(price, float):  # with cents, and without rounding a finer price
        whole, _, fraction = f"{price:.6f}".partition(".")
        return f"{whole}.{fraction.rstrip('0'):0<2}"
    return _THOUSANDS_MARK.sub("", str(price)[:40]) if isinstance(price, str | int) else ""


def _amount(price: str) -> float:
    """The last separator is the decimal one, unless it can be parting thousands."""
    *groups, last = re.split("[., ]", price)
    is_decimal = groups and (len(last) != 3 or len(groups[0]) > 3 or groups[0] == "0")
    return float("".join(groups) + (f".{last}" if is_decimal else last))
