"""Reads a PDF with pypdf."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from io import BytesIO
from typing import Any

import pypdf

from odysseus_web_mcp.extract.pdf_engine import Bookmark, LockedError, RawPage

# It warns about every oddity, with bits of the file in the message.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)

_LONGEST_STREAM = 30_000_000
_DEEPEST_NESTING = 8


def _capped() -> AbstractContextManager[object]:
    return pypdf.apply_configuration(
        zlib_maximum_output_length=_LONGEST_STREAM,
        lzw_maximum_output_length=_LONGEST_STREAM,
        brotli_maximum_output_length=_LONGEST_STREAM,
        run_length_maximum_output_length=_LONGEST_STREAM,
        array_based_stream_maximum_output_length=_LONGEST_STREAM,
        jbig2dec_binary=None,
    )


class PypdfFile:
    def __init__(self, body: bytes) -> None:
        with _capped():
            self._reader = pypdf.PdfReader(BytesIO(body[max(0, body.find(b"%PDF-", 0, 1100)) :]))
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise LockedError
            self.page_count = len(self._reader.pages)

    def metadata(self, key: str) -> str:
        with _capped():
            value = _entry(self._reader.metadata, f"/{key}")
            if not value and key == "Title" and (xmp := self._reader.xmp_metadata):
                value = next(iter((xmp.dc_title or {}).values()), "")
        return _string(value)

    def bookmarks(self) -> Iterator[Bookmark]:
        with _capped():
            return iter(list(self._bookmarks(self._reader.outline, 1)))

    def _bookmarks(self, outline: list[Any], level: int) -> Iterator[Bookmark]:
        for item in outline:
            if isinstance(item, list):
                yield from self._bookmarks(item, level + 1)
            elif (index := self._reader.get_destination_page_number(item)) is not None:
                yield Bookmark(level, _string(item.title), index + 1)

    def page(self, number: int) -> RawPage:
        with _capped():
            page = self._reader.pages[number - 1]
            text = page.extract_text()
            links, fields = [], []
            with suppress(Exception):  # broken annotations don't spoil the text
                for reference in _entry(page, "/Annots") or ():
                    annotation = reference.get_object()
                    if target := _string(_entry(_entry(annotation, "/A"), "/URI")):
                        links.append((target, _string(_entry(annotation, "/Contents"))))
                    elif _entry(annotation, "/Subtype") == "/Widget":
                        fields.append(_field(annotation))
            has_images = not text.strip() and _draws_images(page)
        return RawPage(text, tuple(links), tuple(fields), has_images)


def _entry(dictionary: Any, key: str) -> Any:
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None


def _string(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "ignore")
    return str(value) if isinstance(value, str) else ""


def _field(widget: Any) -> tuple[str, str]:
    """A form field's name and value, either of which it may inherit."""
    name, value = "", None
    for _ in range(_DEEPEST_NESTING):
        name = name or _string(_entry(widget, "/TU") or _entry(widget, "/T"))
        value = _entry(widget, "/V") if value is None else value
        widget = _entry(widget, "/Parent")
    if isinstance(value, pypdf.generic.NameObject):  # a box or a button
        return name, "" if value == "/Off" else value[1:]
    values = value if isinstance(value, list) else [value]
    return name, ", ".join(map(_string, values))


def _draws_images(page: pypdf.PageObject) -> bool:
    if _entry(_entry(page, "/Resources"), "/XObject"):
        return True
    contents = page.get_contents()
    return contents is not None and any(op == b"INLINE IMAGE" for _, op in contents.operations)
