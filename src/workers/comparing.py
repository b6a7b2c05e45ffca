"""`since`: compares two copies, first as they are shown and then by what that leaves out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from odysseus_web_mcp.excerpts.read import read
from odysseus_web_mcp.excerpts.views import unshown
from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.excerpts.views.pages import page_number
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_lines
from odysseus_web_mcp.excerpts.views.unshown import Part
from odysseus_web_mcp.extract.data.base64_data import left_out_data
from odysseus_web_mcp.extract.data.feeds import second_summaries
from odysseus_web_mcp.messages.documents import Document, Kind, Text
from odysseus_web_mcp.messages.excerpt_jobs import Compare
from odysseus_web_mcp.messages.excerpts import Shown, Stored, View
from odysseus_web_mcp.text.charset import decode_as

_PICTURE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|bmp|tiff?|[ew]mf)\Z", re.IGNORECASE)
_DESCRIPTION = re.compile(r"\[(?:(?<=!\[)|Figure: )([^\[\]\n]++)\]")


def compare(job: Compare) -> Shown:
    kinds = {side.stored.document.kind for side in (job.earlier, job.later)}
    if kinds == {Kind.ARCHIVE} and job.later.reading.view not in LISTINGS:
        from odysseus_web_mcp.workers.archive_jobs import compare_archives

        return compare_archives(job)
    old, new = (read(side.stored, side.reading, side.budget) for side in (job.earlier, job.later))
    before, after = old.text.content, new.text.content
    changes = diff(before, after, new.form, job.later.stored.document.kind is Kind.TEXT)
    if changes and _has_inline_links(job.later.stored, new):
        before, after = unshown.with_steady_links(before), unshown.with_steady_links(after)
        changes = diff(before, after, new.form)
    behind = unshown.diff_parts(
        _parts(job.earlier.stored, old, not changes), _parts(job.later.stored, new, not changes)
    )
    text = Text("\n\n".join(filter(None, (changes, behind))))
    return Shown(new.reading, text, warnings=new.warnings)


def _has_inline_links(stored: Stored, shown: Shown) -> bool:
    """That a reader wrote, and that are not a file's own text."""
    if shown.reading.view in LISTINGS or has_lines(stored, shown.reading):
        return False
    return stored.document.kind is Kind.FEED or shown.reading.view is View.LINKED


def _parts(stored: Stored, shown: Shown, is_text_same: bool) -> Iterator[Part]:
    document, view, text = stored.document, shown.reading.view, shown.text
    if view in LISTINGS or (view is View.RAW and document.kind is not Kind.PDF):
        return
    links = []
    if document.kind is Kind.FEED and is_text_same:  # they have no words by which to pair them
        links = unshown.feed_links(decode_as(stored.body, document.encoding))
    elif document.kind is not Kind.MARKDOWN and not _has_inline_links(stored, shown):
        links = [shown.links[number] for _, number in text.link_spots]
        links = unshown.not_inline(links, text.content)
    yield from unshown.link_parts(links, is_text_same)
    if document.kind is Kind.FEED:
        is_short = text is not document.full
        if is_short:
            yield from unshown.entry_parts(text.content, document.whole.content)
        for title, short, whole in second_summaries(decode_as(stored.body, document.encoding)):
            # A change in the part that is shown gives another name, so it is not reported twice.
            yield f"In the summary of {title}: {short if is_short else ''}".rstrip(), whole
    if document.kind is Kind.HTML:
        yield from _described_pictures(decode_as(stored.body, document.encoding), text.content)
    elif stored.body:
        name = "Base64 data:" if document.encoding else "Pictures:"
        yield name, ""  # so that a first picture is a change too
        for place, data in _data(document, stored.body):
            yield name, f"{place}: {data}"


def _described_pictures(source: str, text: str) -> Iterator[Part]:
    """The address of each picture that the text describes. Others may be adverts or avatars."""
    from odysseus_web_mcp.extract.html.elements.images import alt_text
    from odysseus_web_mcp.extract.html.walk.parsing import parse

    shown = set(_DESCRIPTION.findall(text.replace("\\", "")))
    if not shown:
        return
    for picture in parse(source).css("img[alt]"):
        attributes = picture.attributes
        description = alt_text(attributes)
        if description in shown:
            address = attributes.get("data-src") or attributes.get("src") or ""
            if address.startswith("data:"):
                address = unshown.fingerprint(address.encode())
            yield f"Picture of {description}:", unshown.steady_url(address)


def _data(document: Document, body: bytes) -> Iterator[tuple[str, str]]:
    """The place and the fingerprint of each thing in the file that is not text."""
    if document.kind is Kind.PDF:
        from odysseus_web_mcp.extract.pdf.engines.page_pictures import page_pictures

        numbers = tuple(map(page_number, document.main.headings))
        for number, picture in page_pictures(body, numbers):
            yield f"page {number}", unshown.fingerprint(picture)
    elif document.encoding:
        for lead_in, data in left_out_data(decode_as(body, document.encoding)):
            yield f"after {lead_in}" if lead_in else "alone", unshown.fingerprint(data.encode())
    else:
        with suppress(BadZipFile), ZipFile(BytesIO(body)) as package:
            for member in sorted(package.infolist(), key=lambda member: member.filename):
                if _PICTURE_NAME.search(member.filename) and "thumbnail" not in member.filename:
                    yield member.filename, f"{member.file_size} bytes, CRC-32 {member.CRC:08x}"
