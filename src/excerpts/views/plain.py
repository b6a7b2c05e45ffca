"""The views that are a stored text as it stands. They are cheap, so the server may open them."""

from odysseus_web_mcp.excerpts.json_escapes import unescape
from odysseus_web_mcp.messages.documents import Kind, Text
from odysseus_web_mcp.messages.excerpts import Form, Reading, Shown, Stored, View
from odysseus_web_mcp.text.charset import decode_as

PLAIN_VIEWS = (View.MAIN, View.FULL, View.RAW, View.IMAGE)
LISTINGS = (View.LINKS, View.OUTLINE)
FILE_KINDS = (Kind.TEXT, Kind.MARKDOWN, Kind.JSON, Kind.XML)


def plain_view(stored: Stored, reading: Reading) -> Shown:
    """For any other view, this is the text that it is made from."""
    document, form = stored.document, _form(stored, reading)
    if reading.view is View.RAW and form is not Form.PAGED:
        return Shown(reading, Text(decode_as(stored.body, document.encoding)), form=form)
    is_full = reading.view is View.FULL or (reading.view is View.MAIN and reading.find)
    text = document.full if is_full and document.full else document.main
    return Shown(reading, text, document.links, form, is_stored=True)


def has_lines(stored: Stored, reading: Reading) -> bool:
    """Whether the text is the file as it was written, so that its lines have numbers."""
    kind = stored.document.kind
    return kind in FILE_KINDS or (reading.view is View.RAW and kind is not Kind.PDF)


def has_escapes(stored: Stored, reading: Reading) -> bool:
    return stored.document.kind is Kind.JSON and reading.view is not View.RAW


def searched_text(stored: Stored, shown: Shown) -> str:
    """The view's text. For a search, JSON has its escapes as letters, unless they are sought."""
    sought = shown.reading.find or shown.reading.focus
    if sought and "\\u" not in sought and has_escapes(stored, shown.reading):
        return unescape(shown.text.content)
    return shown.text.content


def _form(stored: Stored, reading: Reading) -> Form:
    # In a diff, the file's own lines have a mark in front, so they can't pass for page lines.
    if stored.is_diff or stored.document.kind is Kind.PDF:
        return Form.PAGED
    if has_lines(stored, reading) and stored.document.kind is not Kind.MARKDOWN:
        return Form.PLAIN
    return Form.MARKDOWN
