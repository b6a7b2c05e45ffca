"""The jobs that need no heavy library. When they are small, the server runs them itself."""

from ..messages.requests import Find, Focus, Job, ReadProviderReply, TopPassages
from ..providers.registry import read_reply
from ..providers.spec import Call
from ..ranking.passages import focus, top_passages
from ..ranking.phrases import find_phrase


def perform_light(job: Job[object]) -> object:
    match job:
        case Focus():
            return focus(job.text, job.term, job.budget, job.resume)
        case Find():
            return find_phrase(job.text, job.term, job.budget, job.resume)
        case TopPassages():
            return top_passages(job.text, job.term, job.budget, job.limit)
        case ReadProviderReply():
            return read_reply(Call(job.query, job.config, job.now, job.variant), job.reply)
    raise TypeError(f"no such job: {type(job).__name__}")
