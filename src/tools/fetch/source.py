"""The text that a call reads from, and what the reply says about it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from odysseus_web_mcp.messages.documents import Document, Kind, Link, Quality, Text
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch import pdf_text
from odysseus_web_mcp.tools.fetch.cursors import Reading, damaged_cursor
from odysseus_web_mcp.tools.parameters import View

_JSON_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")


@dataclass
class Source:
    """One view of a stored document. `views.open_source` fills it in."""

    fetched: Fetched
    reading: Reading
    quality: Quality
    text: Text = field(default_factory=Text)
    links: Sequence[Link] = ()
    total_chars: int | None = None
    goes_on: bool = False  # unread PDF pages follow the end of `text`
    pdf: pdf_text.PdfText | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.fetched.kept.evidence.document

    @cached_property
    def searchable(self) -> str:
        """The text for `focus` and `find`. In JSON, `\\u` escapes become their letters."""
        content = self.text.content
        if self.document.kind is not Kind.JSON or self.reading.view is View.RAW:
            return content
        unescaped = _JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), content)
        return unescaped.encode(errors="replace").decode()

    def show(self, text: Text, links: Sequence[Link] = ()) -> None:
        self.text, self.links, self.total_chars = text, links, len(text.content)


def window_start(reading: Reading) -> int:
    if not re.fullmatch(r"[0-9]{0,12}", reading.resume):
        raise damaged_cursor()
    return int(reading.resume or 0)
