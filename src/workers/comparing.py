"""`since`: compares two copies, first as they are shown and then by what that leaves out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from odysseus_web_mcp.excerpts.views import unshown
from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.excerpts.views.unshown import Part
from odysseus_web_mcp.extract.data.base64_data import left_out_data
from odysseus_web_mcp.extract.data.feeds import second_summaries
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Copy
from odysseus_web_mcp.text.charset import decode_as

_PICTURE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|bmp|tiff?|[ew]mf)\Z", re.IGNORECASE)


def compare(job: Compare) -> str:
    old, new = job.earlier, job.later
    shown = diff(old.text, new.text, new.form, new.kind is Kind.TEXT)
    if shown and new.has_inline_links:
        before, after = unshown.with_steady_links(old.text), unshown.with_steady_links(new.text)
        shown = diff(before, after, new.form)
    behind = unshown.diff_parts(_parts(old, not shown), _parts(new, not shown))
    return "\n\n".join(filter(None, (shown, behind)))


def _parts(copy: Copy, is_text_same: bool) -> Iterator[Part]:
    links = unshown.not_inline(copy.links, copy.text)
    if copy.kind is Kind.FEED and is_text_same:  # they have no words by which to pair them
        links = unshown.feed_links(decode_as(copy.body, copy.encoding))
    yield from unshown.link_parts(links, is_text_same)
    if copy.whole_text:
        yield from unshown.entry_parts(copy.text, copy.whole_text)
    if copy.kind is Kind.FEED:
        for title, short, whole in second_summaries(decode_as(copy.body, copy.encoding)):
            # A change in the part that is shown gives another name, so it is not reported twice.
            yield f"In the summary of {title}: {short if copy.whole_text else ''}".rstrip(), whole
    if copy.body:
        name = "Base64 data:" if copy.encoding else "Pictures:"
        yield name, ""  # so that a first picture is a change too
        for place, data in _data(copy):
            yield name, f"{place}: {data}"


def _data(copy: Copy) -> Iterator[tuple[str, str]]:
    """The place and the fingerprint of each thing in the file that is not text."""
    if copy.kind is Kind.PDF:
        from odysseus_web_mcp.extract.pdf.engines.page_pictures import page_pictures

        for number, picture in page_pictures(copy.body, copy.pages):
            yield f"page {number}", unshown.fingerprint(picture)
    elif copy.encoding:
        for lead_in, data in left_out_data(decode_as(copy.body, copy.encoding)):
            yield f"after {lead_in}" if lead_in else "alone", unshown.fingerprint(data.encode())
    else:
        with suppress(BadZipFile), ZipFile(BytesIO(copy.body)) as package:
            for member in sorted(package.infolist(), key=lambda member: member.filename):
                if _PICTURE_NAME.search(member.filename) and "thumbnail" not in member.filename:
                    yield member.filename, f"{member.file_size} bytes, CRC-32 {member.CRC:08x}"
