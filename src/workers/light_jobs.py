"""The jobs that need no heavy library. When they are small, the server runs them itself."""

from odysseus_web_mcp.messages.requests import Find, Focus, Job, ReadProviderReply, TopPassages
from odysseus_web_mcp.providers.registry import read_reply
from odysseus_web_mcp.providers.spec import Call


def perform_light(job: Job[object]) -> object:
    if isinstance(job, ReadProviderReply):
        return read_reply(Call(job.query, job.config, job.now, job.variant), job.reply)
    # Imported here, since their patterns are slow to compile and every start would pay.
    from odysseus_web_mcp.excerpts.passages import focus, top_passages
    from odysseus_web_mcp.excerpts.phrases import find_phrase

    match job:
        case Focus():
            return focus(job.text, job.term, job.budget, job.resume)
        case Find():
            return find_phrase(job.text, job.term, job.budget, job.resume)
        case TopPassages():
            return top_passages(job.text, job.term, job.budget, job.limit)
    raise TypeError(f"no such job: {type(job).__name__}")
