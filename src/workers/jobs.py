"""What each job means, in a worker."""

from ..extract.pdf import read_pages
from ..extract.reader import read_document
from ..messages.requests import Job, ReadDocument, ReadPdfPages
from .light_jobs import perform_light


def perform(job: Job[object]) -> object:
    match job:
        case ReadDocument():
            return read_document(job.body, job.content_type, job.url)
        case ReadPdfPages():
            return read_pages(job.body, job.numbers, job.enough_chars)
    return perform_light(job)
