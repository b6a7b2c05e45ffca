"""An API's reply as JSON or XML, whatever its shape, for providers and site readers alike."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from odysseus_web_mcp.text.characters import without_surrogates
from odysseus_web_mcp.text.dates import iso_date, iso_moment

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(?:\.0)?")


class UnknownShape(ValueError):
    """The reply is nothing that its service is known to send."""


class Json:
    """A JSON value. What is missing, or of the wrong type, reads as empty."""

    def __init__(self, value: object = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, body: bytes) -> "Json":
        try:
            return cls(json.loads(body.decode("utf-8-sig", "replace"), strict=False))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str | int) -> "Json":
        if isinstance(self.value, list) and isinstance(key, int) and key < len(self.value):
            return Json(self.value[key])
        return Json(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Json"]:
        """A list's items, or an object's values."""
        if isinstance(self.value, dict):
            return map(Json, self.value.values())
        return map(Json, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    def list_at(self, key: str) -> list["Json"]:
        """For a list whose absence must not pass for an empty one."""
        if not self[key].is_list:
            raise UnknownShape(f"no list at {key}")
        return list(self[key])

    @property
    def fields(self) -> dict[str, "Json"]:
        """An object's values, by names that are fit to show."""
        named = self.value if isinstance(self.value, dict) else {}
        return {Json(name).text: Json(value) for name, value in named.items()}

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def string(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def strings(self) -> list[str]:
        return [item.string for item in self if item.string]

    @property
    def text(self) -> str:
        """A string without the lone surrogates that JSON allows, or a whole number's digits."""
        if isinstance(self.value, str):
            return without_surrogates(self.value)
        return "" if self.number is None else str(self.number)

    @property
    def number(self) -> int | None:
        """A whole number, also if it came as 7.0 or "7"."""
        if type(self.value) is int and abs(self.value) < 10**18:  # the usual case, made quick
            return self.value
        whole = not isinstance(self.value, dict | list) and _WHOLE_NUMBER.fullmatch(str(self.value))
        return int(whole[1]) if whole else None

    @property
    def amount(self) -> float | None:
        """None unless it is positive, and of a size that an id, a time or a wait can have."""
        value = self.value
        return float(value) if isinstance(value, int | float) and 0 < value < 2**40 else None

    @property
    def date(self) -> str:
        """ISO 8601, from that or from Unix time."""
        return iso_moment(self.number) if self.number else iso_date(self.text)


def xml_of(body: bytes, root_name: str = "") -> "Element":
    """Namespaces are not resolved: feeds use prefixes that they never declare."""
    from xml.etree.ElementTree import TreeBuilder  # here, to keep start-up quick
    from xml.parsers import expat

    def refuse(*_: object) -> None:
        raise ValueError("entities and default attributes could expand without bound")

    tree, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = tree.start
    parser.EndElementHandler = tree.end
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", body).strip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise UnknownShape("not plain, well-formed XML") from error
    root = tree.close()
    if root_name and root.tag != root_name:
        raise UnknownShape(f"no <{root_name}>")
    return root
