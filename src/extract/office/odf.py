"""What all OpenDocument files share: their namespaces, styles and form controls."""

from typing import NamedTuple

from odysseus_web_mcp.extract.office.elements import Element, attributes_of, local_name

OFFICE, TEXT, DRAW, TABLE, SLIDES, CHART, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "drawing", "table", "presentation", "chart", "style")
)
PARENT_STYLE = "parent-style-name"


def own_properties(style: Element) -> dict[str, str]:
    """A style's attributes, and those of its children."""
    parts = (style, *style.iterchildren("{*}*"))
    return {name: value for part in parts for name, value in attributes_of(part).items()}


class Control(NamedTuple):
    """A part of a form, or an entry of a list."""

    kind: str = ""
    label: str = ""
    typed: str = ""
    is_ticked: bool = False
    chosen: str = ""  # the labels of a list's chosen entries


def control_of(element: Element) -> Control:
    given = attributes_of(element)
    entries = map(control_of, element.iterchildren("{*}option"))
    return Control(
        local_name(element),
        given.get("label", ""),
        given.get("current-value", ""),
        given.get("current-state") == "checked" or given.get("current-selected") == "true",
        ", ".join(entry.label for entry in entries if entry.is_ticked),
    )
