"""What each job means. The imports are late so that the server can run the light ones itself."""

from ..messages.requests import (
    Find,
    Focus,
    Job,
    ReadDocument,
    ReadPdfPages,
    ReadProviderReply,
    TopPassages,
)
from ..providers.registry import read_reply
from ..providers.spec import Call
from ..ranking.passages import focus, top_passages
from ..ranking.phrases import find_phrase


def perform(job: Job[object]) -> object:
    match job:
        case Focus():
            return focus(job.text, job.term, job.budget, job.resume)
        case Find():
            return find_phrase(job.text, job.term, job.budget, job.resume)
        case TopPassages():
            return top_passages(job.text, job.term, job.budget, job.limit)
        case ReadProviderReply():
            return read_reply(Call(job.query, job.config, job.now, job.variant), job.reply)
        case ReadDocument():
            from ..extract.reader import read_document

            return read_document(job.body, job.content_type, job.url)
        case ReadPdfPages():
            from ..extract.pdf import read_pages

            return read_pages(job.body, job.numbers, job.enough_chars)
    raise TypeError(f"no such job: {type(job).__name__}")
