"""One tool call to a provider's MCP server: a single POST, with no handshake.

The bare call is the one known to work, but no version of the protocol promises it. After a 400
it is repeated in the form of 2026-07-28, or the other way round. The actor keeps what worked.

These servers refuse with sales text, some of it addressed to the model. So a refusal is read only
for its kind, and none of its words are passed on.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Outcome, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, requests
from odysseus_web_mcp.providers.spec import Call
from odysseus_web_mcp.text.tolerant import Json, UnknownShape

_BARE, _VERSION = "bare", "2026-07-28"  # the two variants
_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": _VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_LIMIT = re.compile(
    r"(?i)rate[ _-]?limit|limit (?:exceeded|reached)|too many requests|quota|\((?:402|429)\)"
)
_BAD_ARGUMENTS = re.compile(r"-32602|\((?:400|422)\)")
_NOTHING = re.compile(r"\s*No (?:search )?results found")


def request(
    call: Call,
    url: str,
    tool: str,
    arguments: requests.Fields,
    unapplied: tuple[str, ...],
    meta: requests.Fields | None = None,
) -> ProviderRequest:
    # An MCP server answers 406 unless both types are accepted.
    headers = requests.api_headers(call, "application/json, text/event-stream")
    if call.asks_as(_VERSION):
        headers |= {"MCP-Protocol-Version": _VERSION, "Mcp-Method": "tools/call", "Mcp-Name": tool}
        meta = {**(meta or {}), **_ENVELOPE}
    params = requests.given({"name": tool, "arguments": requests.given(arguments), "_meta": meta})
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return requests.post_json(url, message, headers, unapplied)


def read(
    call: Call,
    reply: ProviderReply,
    results_in: Callable[[Json, str], Answer | None],
    limited: Callable[[str], Answer] = lambda _text: answers.rate_limited(),
) -> Answer:
    """`results_in` gets the result's JSON document, if any, and its text.

    It returns None if they hold no list of results. `limited` gets the text of a limit's notice.
    """
    message = _response_in(reply.body)
    error, result = message["error"], message["result"]
    texts = (block["text"].string for block in result["content"])
    text = str(error.value) if error else "\n\n---\n\n".join(filter(None, texts))
    meta = result["_meta"].value
    flagged = isinstance(meta, dict) and any(v for k, v in meta.items() if "rateLimited" in k)
    failed = reply.status != 200 or error or result["isError"]
    if not failed and not flagged:
        document = result["structuredContent"] or Json.parse(text.encode(errors="replace"))
        answer = results_in(document, text)
        if answer:
            return answer
        if _NOTHING.match(text):
            return answers.found([])
    # Only now are words searched for: results may be about rate limits.
    if flagged or reply.status in (402, 429) or _LIMIT.search(text[:1000]):
        return limited(text[:1000])
    if reply.status == 400:
        other_form = _BARE if call.asks_as(_VERSION) else _VERSION
        return replace(answers.failed(reply), ask_again_as=other_form)
    if reply.status != 200:
        return answers.failed(reply)
    if not failed:
        raise UnknownShape("no results, and no notice that there are none")
    if _BAD_ARGUMENTS.search(text[:1000]):
        return answers.refused_query("")
    return Answer(Outcome.ERROR, detail="its search tool reported an error: try again later")


def _response_in(body: bytes) -> Json:
    """The JSON-RPC response, from plain JSON or from an event stream that may hold notices too."""
    message = Json.parse(body)
    if message.value is not None:
        return message
    # Split as bytes, on CR and LF only: U+2028 may stand inside a snippet.
    for event in b"\n".join(body.removeprefix(b"\xef\xbb\xbf").splitlines()).split(b"\n\n"):
        data = [line[5:] for line in event.split(b"\n") if line.startswith(b"data:")]
        message = Json.parse(b"\n".join(data)) if data else Json()
        if message["result"] or message["error"]:
            return message
    return Json()
