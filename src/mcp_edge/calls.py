"""Answers the MCP requests that need the actors. The handshake does without this module."""

from base64 import b64encode
from functools import partial
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.mcp_edge.reply_caps import max_reply_bytes
from odysseus_web_mcp.mcp_edge.schemas import TOOLS
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.tools.dispatch import Tools, no_such_tool
from odysseus_web_mcp.tools.evidence import read_evidence
from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.progress import with_progress
from odysseus_web_mcp.tools.replies import Reply, as_failure, to_json

Context = ServerRequestContext[Any]

_RESOURCE_NOT_FOUND = -32002


class McpCalls:
    def __init__(self, system: System) -> None:
        self._system = system
        self._tools = Tools(system)

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not any(tool["name"] == params.name for tool in TOOLS):
            raise MCPError(types.INVALID_PARAMS, no_such_tool(params.name))

        async def report(seconds: float, message: str) -> None:
            await context.session.report_progress(seconds, message=message)

        call = partial(self._tools.call, params.name, params.arguments or {}, self._cap(context))
        if context.meta and context.meta.get("progress_token") is not None:
            return _result(await with_progress(call, report))
        return _result(await call())

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text = to_json(await read_evidence(self._system, params.uri, self._cap(context)))
        except Exception as error:
            failure = as_failure(error)
            code = types.INTERNAL_ERROR
            if failure.code is Code.EVIDENCE_NOT_FOUND:
                is_legacy = context.protocol_version < "2026"
                code = _RESOURCE_NOT_FOUND if is_legacy else types.INVALID_PARAMS
            raise MCPError(code, f"{failure.code}: {failure.message}") from None
        contents = types.TextResourceContents(
            uri=params.uri, mime_type="application/json", text=text
        )
        return types.ReadResourceResult(contents=[contents])

    def _cap(self, context: Context) -> int | None:
        # The SDK fills this from `initialize`, or from the request's own `_meta` on 2026-07-28.
        client = context.session.client_params
        by_host = max_reply_bytes(client.client_info.name) if client else None
        return self._system.settings.max_reply_bytes or by_host


def _result(reply: Reply) -> types.CallToolResult:
    picture = take_picture(reply)
    blocks: list[types.ContentBlock] = [types.TextContent(type="text", text=to_json(reply))]
    if picture:
        image, data = picture
        encoded = b64encode(data).decode()
        blocks.append(types.ImageContent(type="image", data=encoded, mime_type=image["mime_type"]))
    return types.CallToolResult(content=blocks, is_error=bool(reply["exit_code"]))
