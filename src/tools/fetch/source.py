"""The text that a call reads from, and what the reply says about it."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.json_escapes import unescape
from odysseus_web_mcp.messages.documents import Document, Kind, Link, Quality, Text
from odysseus_web_mcp.messages.excerpt_jobs import Decode
from odysseus_web_mcp.messages.excerpts import Places
from odysseus_web_mcp.messages.requests import Fetched, LoadBody
from odysseus_web_mcp.text.charset import decode_as
from odysseus_web_mcp.tools.fetch.cursors import Reading, damaged_cursor
from odysseus_web_mcp.tools.fetch.pdf import text as pdf_text
from odysseus_web_mcp.tools.parameters import View

EVERYTHING = 2**31  # as a number of characters
_LINE_KINDS = (Kind.TEXT, Kind.MARKDOWN, Kind.JSON, Kind.XML)
_MADE_VIEWS = (View.LINKED, View.LINKS, View.OUTLINE)
_DECODED_INLINE_BYTES = 500_000
_EDGE_CHARS = 40
_CHECKED_CHARS = 100_000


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
    changed: bool | None = None  # set when `text` is a diff

    @property
    def document(self) -> Document:
        return self.fetched.kept.evidence.document

    @property
    def has_lines(self) -> bool:
        """Whether the text is the file as it was written, so that its lines have numbers."""
        return self.reading.view is View.RAW or self.document.kind in _LINE_KINDS

    @property
    def has_escapes(self) -> bool:
        return self.document.kind is Kind.JSON and self.reading.view is not View.RAW

    @cached_property
    def searchable(self) -> str:
        """The text as `focus` and `find` see it. Their jobs work this out for themselves."""
        return unescape(self.text.content) if self.has_escapes else self.text.content

    @property
    def main_span(self) -> tuple[int, int] | None:
        """Where the main part starts and ends, if the text has menus and a footer around it."""
        if self.text is not self.document.full:
            return None
        main, full = self.document.main.content, self.text.content
        start = full.find(main[:_EDGE_CHARS].partition("\n")[0])
        end = full.rfind(main[-_EDGE_CHARS:].rpartition("\n")[2])
        return max(0, start), end + 1 if end >= max(0, start) else len(full)

    @property
    def places(self) -> Places | None:
        """How `find` names the place of a match. A listing or a diff has no places."""
        if self.reading.view in (View.LINKS, View.OUTLINE) or self.changed is not None:
            return None
        if self.pdf:
            return self.pdf.places
        if self.has_escapes:
            return Places("pointer")
        main = self.document.main.content if self.text is self.document.full else ""
        return Places("line" if self.has_lines else "section", self.text.headings, main)

    @cached_property
    def checksum(self) -> str:
        """Of a text that is made anew for each call, which a later release may do differently."""
        is_made = self.reading.view in _MADE_VIEWS or self.changed is not None
        if self.pdf or not is_made:  # a PDF's cursor names its page
            return ""
        text = self.text.content
        sample = f"{len(text)} {text[:: len(text) // _CHECKED_CHARS + 1]}"
        return f"{zlib.crc32(sample.encode(errors='replace')) & 0xFFFFFF:x}"

    def restart_if_remade(self, cursor: Reading) -> None:
        """A cursor's place means nothing in a text other than the one that it was made for."""
        if cursor.checksum and cursor.checksum != self.checksum:
            self.reading = replace(self.reading, resume="", stop=0)
            self.warnings.append("This view has changed since the cursor was made, so it restarts.")

    def show(self, text: Text, links: Sequence[Link] = ()) -> None:
        self.text, self.links, self.total_chars = text, links, len(text.content)


async def load_raw(system: System, source: Source, deadline: float) -> str:
    body = await system.store.ask(LoadBody(source.fetched.kept.id))
    if len(body) > _DECODED_INLINE_BYTES:
        return await system.extract.ask(Decode(deadline, body, source.document.encoding))
    return decode_as(body, source.document.encoding)


def window_start(reading: Reading) -> int:
    if not re.fullmatch(r"[0-9]{0,12}", reading.resume):
        raise damaged_cursor()
    return int(reading.resume or 0)
