"""The jobs that the server runs itself when they are small: they are linear, and load little."""

from odysseus_web_mcp.messages.requests import ReadProviderReply
from odysseus_web_mcp.providers.registry import read_reply
from odysseus_web_mcp.providers.spec import Call


def read_provider_reply(job: ReadProviderReply) -> object:
    return read_reply(Call(job.query, job.config, job.now, job.variant), job.reply)
