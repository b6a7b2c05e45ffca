"""What a PDF's pages show beside their text, as bytes by which to compare two files."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_TEXT

_DRAWN_PIXELS = 1000  # on the longer side


def page_pictures(body: bytes, numbers: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """Each image as it is stored, with its page. A page of shapes alone is drawn."""
    with suppress(pypdfium2.PdfiumError), closing(pypdfium2.PdfDocument(body)) as document:
        for number in numbers:
            with suppress(pypdfium2.PdfiumError), closing(document[number - 1]) as page:
                kinds = set()
                for item in page.get_objects():
                    kinds.add(item.type)
                    if item.type == FPDF_PAGEOBJ_IMAGE:
                        yield number, bytes(item.get_data())
                if kinds and kinds.isdisjoint((FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_TEXT)):
                    drawn = page.render(scale=_DRAWN_PIXELS / max(page.get_size()))
                    yield number, bytes(drawn.buffer)
