"""Limits a reading to the section, lines or JSON value that a URL's #fragment names."""

from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.excerpts.json_places import Value, value_span
from odysseus_web_mcp.excerpts.line_ranges import line_ending, line_span
from odysseus_web_mcp.excerpts.sections import (
    LINES_FRAGMENT,
    anchor_in,
    names_no_place,
    section_end,
)
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_lines, searched_text
from odysseus_web_mcp.excerpts.yaml_values import yaml_root
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import Shown, Stored, View


def go_to_fragment(stored: Stored, shown: Shown) -> None:
    span = fragment_span(stored, shown)
    if span:
        shown.reading = replace(shown.reading, resume=str(span[0]), stop=span[1])


def fragment_span(stored: Stored, shown: Shown) -> Span | None:
    """The part of the text that the fragment names. If it names nothing, a warning says so."""
    reading, name = shown.reading, unquote(shown.reading.fragment)
    if not name or reading.view in LISTINGS:
        return None
    if has_lines(stored, reading) and LINES_FRAGMENT.match(name):
        return _section(stored, shown) or _lines(stored, shown, name)
    if stored.document.kind is Kind.JSON and name.startswith("/"):
        return _json_value(stored, shown, name)
    if stored.document.kind is Kind.TEXT and name.startswith("/"):
        root = yaml_root(shown.text.content, shown.warnings)
        if root:
            return _json_value(stored, shown, name, root)
    if reading.view is View.RAW:
        return None
    span = _section(stored, shown)
    if not span and not names_no_place(reading):
        _warn(shown, f"No section #{name[:80]}", 'View "outline" lists the sections.')
    return span


def _section(stored: Stored, shown: Shown) -> Span | None:
    """A section outside the main part changes the view to `full`."""
    fragment, full = shown.reading.fragment, stored.document.full
    start = anchor_in(shown.text, fragment)
    if start is None and full and shown.text is not full:
        start = anchor_in(full, fragment)
        if start is not None:
            shown.reading = replace(shown.reading, view=View.FULL, checksum="")
            shown.text, shown.links, shown.is_stored = full, stored.document.links, True
    return None if start is None else (start, section_end(shown.text, start))


def _lines(stored: Stored, shown: Shown, name: str) -> Span | None:
    text = searched_text(stored, shown)
    span = line_span(text, name)
    if not span:
        line_end = line_ending(text)
        count = text.removesuffix(line_end).count(line_end) + 1
        _warn(shown, f"No lines #{name[:80]}", f"There are {count:,}.")
    return span


def _json_value(
    stored: Stored, shown: Shown, pointer: str, root: Value | None = None
) -> Span | None:
    span = value_span(searched_text(stored, shown), pointer, root)
    if not span:
        _warn(shown, f"No value at #{pointer[:80]}", 'View "outline" lists the keys.')
    return span


def _warn(shown: Shown, missing: str, way_out: str) -> None:
    instead = "from the whole page" if shown.reading.needs_room else "the top"
    shown.warnings.append(f"{missing}, so this is {instead}. {way_out}")
