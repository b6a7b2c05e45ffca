"""What a page says about itself in JSON-LD."""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from odysseus_web_mcp.text.characters import decode_entities, one_line

Item = dict[str, Any]

_SUBJECTS = (
    *("Article", "Posting", "Report", "Recipe", "Product", "ProductGroup", "Event", "HowTo"),
    *("Question", "Course", "Book", "Movie", "Application", "VideoObject"),
    *("Car", "Vehicle", "ProductModel"),
)
_MAX_AUTHORS = 10_000
_MAX_AUTHOR_BYTES = 750
_MAX_ARTICLE_CHARS = 30_000
_JSON_START = re.compile(r"\{|(?<!<!)(?<!CDATA)\[")
_DECODER = json.JSONDecoder(strict=False)
_NESTING_KEYS = ("@graph", "mainEntity")
_OFFER_KEYS = ("offers", "hasVariant", "priceSpecification")
_MAX_LOOSE_OFFERS = 20


@dataclass(slots=True)
class LinkedData:
    """The JSON-LD items that describe the page, and every type that it mentions."""

    items: list[Item] = field(default_factory=list)  # the page's subjects first, then WebPage
    types: set[str] = field(default_factory=set)
    _by_id: dict[str, Item] = field(default_factory=dict)

    def first(self, key: str) -> str:
        return next(filter(None, (text_of(item.get(key)) for item in self.items)), "")

    def author(self) -> str:
        for item in self.items:
            people = [
                self._by_id.get(text_of(person.get("@id")), {}) | person
                if isinstance(person, dict)
                else {"name": person}
                for person in listed(item.get("author"))[:_MAX_AUTHORS]
            ]
            names = list(filter(None, map(_person_name, people)))
            if names:
                return join_names(names)
        return ""

    def word_count(self) -> int:
        counts = (str(item.get("wordCount"))[:9] for item in self.items)
        return int(next(filter(str.isdecimal, counts), 0))

    def rating(self) -> tuple[str, str, str]:
        """The subject's mean rating, the best there is, and the count. Only digits, or ""."""
        rated = [item["aggregateRating"] for item in self.items if "aggregateRating" in item]
        if not rated or not isinstance(rated[0], dict) or any(x != rated[0] for x in rated):
            return "", "", ""
        rating = self._by_id.get(text_of(rated[0].get("@id")), {}) | rated[0]
        count = rating.get("ratingCount") or rating.get("reviewCount")
        value, best = _figure(rating.get("ratingValue")), _figure(rating.get("bestRating", 5))
        return value, best, _figure(count)

    def is_paid(self) -> bool:
        parts = [part for item in self.items for part in (item, *listed(item.get("hasPart")))]
        marks = (part.get("isAccessibleForFree") for part in parts if isinstance(part, dict))
        return any(str(mark).lower().endswith("false") for mark in marks)

    def article_text(self) -> str:
        """The start of the stated article, for telling which of the page's blocks belong to it."""
        bodies = _strings(item.get("articleBody") for item in self.items)
        return decode_entities(bodies[0][:_MAX_ARTICLE_CHARS]) if bodies else ""

    def body(self) -> list[str]:
        """The subject's own text, as pieces of HTML."""
        pieces: list[str] = []
        for item in self.items:
            if "Question" in listed(item.get("@type")):
                answers = listed(item.get("acceptedAnswer")) + listed(item.get("suggestedAnswer"))
                pieces += _strings([item.get("name"), item.get("text"), *answers])
            elif not pieces and _is_subject(item):
                pieces += _strings([item.get("articleBody") or item.get("text")])
                pieces = pieces or _strings([item.get("description")])
                pieces += _strings(listed(item.get("recipeIngredient")))
                pieces += _strings(listed(item.get("recipeInstructions") or item.get("step")))
        return pieces


def read_linked_data(scripts: Iterable[str]) -> LinkedData:
    pending: deque[Any] = deque()
    for script in scripts:
        try:
            # Pages wrap it in comments or CDATA marks, and end it with a semicolon.
            start = _JSON_START.search(script)
            pending.append(_DECODER.raw_decode(script, start.start() if start else 0)[0])
        except (ValueError, RecursionError):
            continue
    data = LinkedData()
    pages, offers = [], []
    while pending:
        item = pending.popleft()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            pending += [item[key] for key in _NESTING_KEYS if key in item]
            types = _strings(listed(item.get("@type")))
            data.types.update(types)
            name = text_of(item.get("@id"))
            if name and len(item) > 1:
                data._by_id[name] = item if "name" in item else data._by_id.get(name, item)
            if _is_subject(item):
                data.items.append(item)
            elif "itemOffered" in item:
                offers.append(item)
            elif any(name.endswith("Page") for name in types):
                pages.append(item)
    _join_offers(data, offers)
    data.items.sort(key=lambda item: item.get("@type") in ("VideoObject", "Question"))
    data.items += pages
    return data


def _join_offers(data: LinkedData, offers: list[Item]) -> None:
    """Puts offers and variants inside their product, where a graph ties them to it by @id."""

    def whole(part: Any) -> Any:
        name = text_of(part.get("@id") if isinstance(part, dict) else part)
        return data._by_id.get(name, part)

    for item in [*data.items, *data._by_id.values()]:
        for key in _OFFER_KEYS:
            if key in item:
                item[key] = [whole(x) if _is_reference(x) else x for x in listed(item[key])]
    for offer in offers[:_MAX_LOOSE_OFFERS]:
        product = whole(offer["itemOffered"])
        if isinstance(product, dict) and _is_subject(product):
            product["offers"] = [*listed(product.get("offers")), offer]
            if not any(product is item for item in data.items):
                data.items.append(product)


def _is_reference(part: Any) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and part.keys() <= {"@id", "@type"})


def join_names(names: list[str]) -> str:
    """In order. Some papers have thousands of authors: those past a limit are only counted."""
    names = list(dict.fromkeys(names))
    separator = "; " if any("," in name for name in names) else ", "
    ends = accumulate(len((name + separator).encode()) for name in names)
    fitting = max(1, sum(end <= _MAX_AUTHOR_BYTES for end in ends))
    rest = f" and {len(names) - fitting} more" if fitting < len(names) else ""
    return separator.join(names[:fitting]) + rest


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text_of(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    return one_line(decode_entities(value[:2000])) if isinstance(value, str) else ""


def _figure(value: Any) -> str:
    text = str(value)[:30].strip() if isinstance(value, str | int | float) else ""
    text = text.replace(",", "" if re.fullmatch(r"\d+(?:,\d{3})+", text) else ".")
    if not re.fullmatch(r"\d{1,9}(?:\.\d+)?", text, re.ASCII) or not float(text):
        return ""
    return f"{float(text):.2f}".rstrip("0").rstrip(".")


def _person_name(person: Item) -> str:
    parts = (text_of(person.get("givenName")), text_of(person.get("familyName")))
    name = text_of(person.get("name")) or " ".join(parts).strip()
    return "" if name.startswith(("http:", "https:")) else name[:150]


def _is_subject(item: Item) -> bool:
    return any(name.endswith(_SUBJECTS) for name in _strings(listed(item.get("@type"))))


def _strings(values: Iterable[Any]) -> list[str]:
    texts = (value.get("text") if isinstance(value, dict) else value for value in values)
    return [text for text in texts if isinstance(text, str) and text.strip()]
