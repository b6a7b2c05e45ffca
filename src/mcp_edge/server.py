"""The MCP server: the only module that knows the SDK."""

from base64 import b64encode
from functools import partial
from typing import Any, cast

import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from odysseus_web_mcp import __version__
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.mcp_edge.huge_calls import with_huge_calls_cut
from odysseus_web_mcp.mcp_edge.reply_caps import max_reply_bytes
from odysseus_web_mcp.mcp_edge.schemas import INSTRUCTIONS, TOOLS
from odysseus_web_mcp.mcp_edge.stdio import Stdio
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.tools.dispatch import Tools, no_such_tool
from odysseus_web_mcp.tools.evidence import read_evidence
from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.progress import with_progress
from odysseus_web_mcp.tools.replies import Reply, as_failure, to_json

Context = ServerRequestContext[Any]

_RESOURCE_NOT_FOUND = -32002


def build_server(system: System) -> Server[Any]:
    tools = Tools(system)

    def cap(context: Context) -> int | None:
        # The SDK fills this from `initialize`, or from the request's own `_meta` on 2026-07-28.
        client = context.session.client_params
        by_host = max_reply_bytes(client.client_info.name) if client else None
        return system.settings.max_reply_bytes or by_host

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in TOOLS])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not any(tool["name"] == params.name for tool in TOOLS):
            raise MCPError(types.INVALID_PARAMS, no_such_tool(params.name))

        async def report(seconds: float, message: str) -> None:
            await context.session.report_progress(seconds, message=message)

        call = partial(tools.call, params.name, params.arguments or {}, cap(context))
        if context.meta and context.meta.get("progress_token") is not None:
            return _result(await with_progress(call, report))
        return _result(await call())

    async def list_resources(_context: Context, _params: object) -> types.ListResourcesResult:
        # Evidence is opened by its id. A list would put browsing history into every conversation.
        return types.ListResourcesResult(resources=[])

    async def list_templates(_: Context, _params: object) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(
            name="evidence",
            uri_template="evidence://{id}",
            description="The stored page or search behind an evidence_id. Untrusted web content.",
            mime_type="application/json",
        )
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def read_resource(
        context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            text = to_json(await read_evidence(system, params.uri, cap(context)))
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

    return Server(
        "odysseus-web-mcp",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


async def serve(system: System, stdio: Stdio) -> None:
    server = build_server(system)
    # They have all of a file that the SDK uses.
    lines, pipe = cast(Any, with_huge_calls_cut(stdio)), cast(Any, stdio)
    async with stdio_server(lines, pipe) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _result(reply: Reply) -> types.CallToolResult:
    picture = take_picture(reply)
    blocks: list[types.ContentBlock] = [types.TextContent(type="text", text=to_json(reply))]
    if picture:
        image, data = picture
        encoded = b64encode(data).decode()
        blocks.append(types.ImageContent(type="image", data=encoded, mime_type=image["mime_type"]))
    return types.CallToolResult(content=blocks, is_error=bool(reply["exit_code"]))
