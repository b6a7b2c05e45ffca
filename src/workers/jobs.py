"""Runs a job in a worker, by calling the function for its type.

All but a page's reader are imported on first need, which keeps an idle worker small.
"""

import time
from dataclasses import replace
from itertools import takewhile

from odysseus_web_mcp.extract.pdf.reader import draw_page, read_pages, skim_pages
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.archives import OpenMember
from odysseus_web_mcp.messages.documents import Kind, PdfPage, Text
from odysseus_web_mcp.messages.excerpt_jobs import ChoosePages, Compare, Read, RunQuery
from odysseus_web_mcp.messages.excerpts import Shown
from odysseus_web_mcp.messages.requests import (
    DrawPicture,
    Job,
    ReadDocument,
    ReadPdfPages,
    ReadProviderReply,
)
from odysseus_web_mcp.messages.site_indexes import LocateIndexes, SearchIndex
from odysseus_web_mcp.messages.sites import ReadSite

_PDF_SLICE_S = 1.0


def perform(job: Job[object]) -> object:
    match job:
        case ReadDocument():
            return read_document(job.body, job.content_type, job.url, job.nosniff, job.refresh)
        case DrawPicture(page=0):
            from odysseus_web_mcp.extract.picture import image_picture

            return image_picture(job.body)
        case DrawPicture():
            return draw_page(job.body, job.page)
        case ReadPdfPages():
            return _read_some_pages(job)
        case Read():
            return _read(job)
        case OpenMember():
            from odysseus_web_mcp.extract.archives.opening import open_member

            return open_member(job)
        case RunQuery():
            from odysseus_web_mcp.excerpts.read import read_query

            return read_query(job.database, job.reading)
        case ChoosePages():
            from odysseus_web_mcp.excerpts.focus.page_choice import choose_pages

            return choose_pages(job)
        case LocateIndexes():
            from odysseus_web_mcp.excerpts.site.indexes import locate

            return locate(job.page)
        case SearchIndex():
            from odysseus_web_mcp.excerpts.site.indexes import search_index

            return search_index(job)
        case Compare():
            from odysseus_web_mcp.workers.comparing import compare

            return compare(job)
        case ReadProviderReply():
            from odysseus_web_mcp.workers.light_jobs import read_provider_reply

            return read_provider_reply(job)
        case ReadSite():
            from odysseus_web_mcp.workers.site_jobs import read_site

            return read_site(job)
    raise TypeError(f"no such job: {type(job).__name__}")


def _read(job: Read) -> Shown:
    from odysseus_web_mcp.excerpts.read import read

    if job.stored.document.kind is Kind.ARCHIVE and job.stored.body:
        from odysseus_web_mcp.workers.archive_jobs import search_archive

        shown = search_archive(job)
    else:
        shown = read(job.stored, job.reading, job.budget)
    return replace(shown, text=Text(), links=()) if shown.is_stored else shown


def _read_some_pages(job: ReadPdfPages) -> list[PdfPage]:
    """Reads at least one page, and stops after a second so that progress can be stored."""
    stop_at = time.monotonic() + _PDF_SLICE_S
    numbers = takewhile(lambda n: n == job.numbers[0] or time.monotonic() < stop_at, job.numbers)
    if job.skim:
        return skim_pages(job.body, numbers, job.glance)
    return read_pages(job.body, numbers, job.enough_chars, job.ocr_data)
