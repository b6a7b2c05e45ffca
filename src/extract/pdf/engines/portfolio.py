"""A PDF portfolio as one file: its cover sheet, and then the pages of each PDF that it bundles.

Any other document in it is one page.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import pypdfium2

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.pdf.engines.engine import RawPage
from odysseus_web_mcp.extract.pdf.engines.other_file import OtherFile
from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfFile
from odysseus_web_mcp.messages.documents import Picture
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import MAX_PDF_BYTES
from odysseus_web_mcp.text.clipping import abridge

_MOST_FILES = 500
_MOST_NAMED = 10


class Portfolio:
    def __init__(self, cover: PdfFile) -> None:
        self._files: list[PdfFile | OtherFile] = [cover]
        self._names = ["Cover sheet"]
        self._unread: list[str] = []
        room = 2 * MAX_PDF_BYTES
        for attachment in cover.attachments():
            name, count = abridge(attachment.get_name(), 80), len(self._files)
            with suppress(pypdfium2.PdfiumError, Failure):  # of another kind, locked or damaged
                if room > 0 and count <= _MOST_FILES:
                    body = bytes(attachment.get_data())
                    room -= len(body)
                    is_pdf = sniff.looks_like_pdf(body[: sniff.HEAD_BYTES])
                    self._files.append(PdfFile(body) if is_pdf else OtherFile(body, name))
            (self._names if len(self._files) > count else self._unread).append(name)
        *self._starts, end = accumulate((file.page_count for file in self._files), initial=1)
        self.page_count = end - 1
        self.metadata = cover.metadata

    @property
    def warnings(self) -> Iterator[str]:
        read = [f"{name} from page {n}" for name, n in zip(self._names, self._starts, strict=True)]
        if read[1:]:
            yield f"This is a PDF portfolio. After its cover sheet: {_listed(read[1:])}."
        if self._unread:
            unread = _listed(self._unread)
            yield f"Not read from this portfolio, as no document that we can open: {unread}."

    @property
    def is_whole(self) -> bool:
        return not self._unread

    def bookmarks(self) -> Iterator[tuple[int, str, int]]:
        for file, name, start in zip(self._files, self._names, self._starts, strict=True):
            yield 1, name, start
            if start > 1:
                for level, title, number in file.bookmarks():
                    yield level + 1, title, start + number - 1

    def page(self, number: int) -> RawPage:
        file, own_number = self._locate(number)
        return file.page(own_number)

    def glance(self, number: int) -> RawPage:
        file, own_number = self._locate(number)
        return file.glance(own_number)

    def skim(self, number: int) -> RawPage:
        file, own_number = self._locate(number)
        return file.skim(own_number)

    def ocr(self, number: int, folder: Path) -> RawPage:
        file, own_number = self._locate(number)
        return file.ocr(own_number, folder)

    def picture(self, number: int) -> Picture:
        file, own_number = self._locate(number)
        return file.picture(own_number)

    def _locate(self, number: int) -> tuple[PdfFile | OtherFile, int]:
        index = bisect_right(self._starts, number) - 1
        return self._files[index], number - self._starts[index] + 1


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
