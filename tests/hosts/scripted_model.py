"""A model that follows a script, behind each host's API.

The script is a generator. It yields (tool, arguments), and is sent the text that the host then
shows the model as that call's result.
"""

import json


class ScriptedModel:
    def __init__(self, script):
        self._script = script
        self._calls = 0
        self.first_request = None  # of the conversation: hosts also ask for titles and the like

    def next_call(self, request, result):
        """The next (id, tool, arguments), or None to end the conversation."""
        if not request.get("tools") and "additional_tools" not in json.dumps(request):
            return None
        self.first_request = self.first_request or request
        try:
            tool, arguments = self._script.send(result if self._calls else None)
        except StopIteration:
            return None
        self._calls += 1
        return f"call_{self._calls}", tool, arguments

    def serve(self, handler):
        path, request = handler.path, json.loads(handler.seen.body or "{}")
        for ending, api in _APIS.items():
            if path.partition("?")[0].endswith(ending):
                events = "".join(map(_event, api(self, request)))
                return handler.reply(events, "text/event-stream")
        return handler.reply("{}", "application/json", 404)


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _text(content):
    """A result is a string, or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content)
    return content


def _named(tool, names):
    """Each host puts the server's name before the tool's, in its own way."""
    return next((name for name in names if "odysseus" in name and name.endswith(tool)), tool)


def _openai_responses(model, request):
    results = [item["output"] for item in request["input"] if "output" in item]
    item = {"type": "message", "role": "assistant", "id": "m"}
    item["content"] = [{"type": "output_text", "text": "Done."}]
    if call := model.next_call(request, _text(results[-1]) if results else None):
        call_id, tool, arguments = call
        # Codex's default model calls tools from JavaScript.
        program = (
            f"const result = await tools.mcp__odysseus_web__{tool}({json.dumps(arguments)});"
            "text(result.content[0].text);"
        )
        item = {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": program}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": {"id": "r"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}


def _anthropic_messages(model, request):
    results = [
        block["content"]
        for message in request["messages"]
        for block in message["content"]
        if isinstance(block, dict) and block["type"] == "tool_result"
    ]
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call := model.next_call(request, _text(results[-1]) if results else None):
        call_id, tool, arguments = call
        name = _named(tool, [known["name"] for known in request["tools"]])
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{len(results)}", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message | {"model": request["model"]}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _gemini(model, request):
    results = [
        part["functionResponse"]["response"]
        for content in request["contents"]
        for part in content["parts"]
        if "functionResponse" in part
    ]
    part = {"text": "Done."}
    if call := model.next_call(request, "\n".join(results[-1].values()) if results else None):
        _, tool, arguments = call
        name = _named(tool, [f["name"] for f in request["tools"][0]["functionDeclarations"]])
        part = {"functionCall": {"name": name, "args": arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1}}


def _chat_completions(model, request):
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    delta = {"role": "assistant", "content": "Done."}
    if call := model.next_call(request, _text(results[-1]) if results else None):
        call_id, tool, arguments = call
        name = _named(tool, [known["function"]["name"] for known in request["tools"]])
        function = {"name": name, "arguments": json.dumps(arguments)}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": call_id, "function": function}],
        }
    reason = "tool_calls" if call else "stop"
    yield {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}


_APIS = {
    "/responses": _openai_responses,
    "/messages": _anthropic_messages,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat_completions,
}
