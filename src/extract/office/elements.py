"""Reads and edits the XML elements of Office and OpenDocument files."""

from typing import Any

from lxml import etree

Element = Any  # lxml has no type annotations
OFF = ("0", "false", "off")
_LENIENT_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)


def parse_leniently(xml: bytes) -> Element:
    """As much of it as is well-formed. No entity is expanded."""
    root = etree.fromstring(xml, _LENIENT_PARSER)
    return etree.Element("missing") if root is None else root


def local_name(element: Element) -> str:
    """Empty for a comment or an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes_of(element: Element) -> dict[str, str]:
    """By their local names."""
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def is_hidden_vml(shape: Element) -> bool:
    """VML is Office's older kind of drawing."""
    return "visibility:hidden" in shape.get("style", "").replace(" ", "")


def is_first_visit(part: Element) -> bool:
    """Several links may lead to one part, which must be edited only once."""
    is_first = part.get("as-shown") is None
    part.set("as-shown", "")
    return is_first


def attribute(element: Element, name: str) -> str:
    """By its local name: strict and transitional Office files use different namespaces."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith(f"}}{name}")), "")


def add_child(parent: Element, *path: str, like: Element = None) -> Element:
    """Nested new elements in the namespace of `like` or the parent. Returns the innermost."""
    namespace = etree.QName(parent if like is None else like).namespace
    for name in path:
        parent = etree.SubElement(parent, f"{{{namespace}}}{name}")
    return parent


def text_of(element: Element) -> str:
    """The text of the runs inside an element of a Word, PowerPoint or Excel file, on one line."""
    parts = (
        e.text or "" if e.tag.endswith("}t") else " " for e in element.iter("{*}t", "{*}p", "{*}br")
    )
    return " ".join("".join(parts).split())


def remove(element: Element) -> None:
    """The text that follows it stays."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and before is not None:
        before.tail = (before.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    parent.remove(element)
