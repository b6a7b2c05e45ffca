"""Limits a reading to the section, lines or JSON value that a URL's #fragment names."""

import re
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.excerpts.json_places import value_span
from odysseus_web_mcp.excerpts.line_ranges import line_ending, line_span
from odysseus_web_mcp.excerpts.sections import anchor_in, section_end
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_lines
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import Shown, Stored, View

_LINES_FRAGMENT = re.compile(r"[Ll][0-9]")


def go_to_fragment(stored: Stored, shown: Shown) -> None:
    reading, name = shown.reading, unquote(shown.reading.fragment)
    if reading.view in LISTINGS:
        return
    if has_lines(stored, reading) and _LINES_FRAGMENT.match(name):
        span = _section(stored, shown) or _lines(shown, name)
    elif stored.document.kind is Kind.JSON and name.startswith("/"):
        span = _json_value(shown, name)
    elif reading.view is View.RAW:
        return
    else:
        span = _section(stored, shown)
        names_no_place = name.lower() == "top" or name.startswith(":~:") or reading.is_route
        if not span and not names_no_place:
            _warn(shown, f"No section #{name[:80]}", 'View "outline" lists the sections.')
    if span:
        shown.reading = replace(shown.reading, resume=str(span[0]), stop=span[1])


def _section(stored: Stored, shown: Shown) -> Span | None:
    """A section outside the main part changes the view to `full`."""
    fragment, full = shown.reading.fragment, stored.document.full
    start = anchor_in(shown.text, fragment)
    if start is None and full:
        start = anchor_in(full, fragment)
        if start is not None:
            shown.reading = replace(shown.reading, view=View.FULL, checksum="")
            shown.text, shown.links, shown.is_stored = full, stored.document.links, True
    return None if start is None else (start, section_end(shown.text, start))


def _lines(shown: Shown, name: str) -> Span | None:
    text = shown.text.content
    span = line_span(text, name)
    if not span:
        line_end = line_ending(text)
        count = text.removesuffix(line_end).count(line_end) + 1
        _warn(shown, f"No lines #{name[:80]}", f"There are {count:,}.")
    return span


def _json_value(shown: Shown, pointer: str) -> Span | None:
    span = value_span(shown.text.content, pointer)
    if not span:
        _warn(shown, f"No value at #{pointer[:80]}", 'View "outline" lists the keys.')
    return span


def _warn(shown: Shown, missing: str, way_out: str) -> None:
    shown.warnings.append(f"{missing}, so this is the top. {way_out}")
