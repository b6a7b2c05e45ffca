"""The MCP server, and its handshake."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, cast

import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from odysseus_web_mcp import __version__
from odysseus_web_mcp.mcp_edge.huge_calls import with_huge_calls_cut
from odysseus_web_mcp.mcp_edge.schemas import INSTRUCTIONS, TOOLS
from odysseus_web_mcp.mcp_edge.stdio import Stdio

if TYPE_CHECKING:
    from odysseus_web_mcp.mcp_edge.calls import McpCalls

Context = ServerRequestContext[Any]
CallsOnceReady = Callable[[], Awaitable["McpCalls"]]


def build_server(ready: CallsOnceReady) -> Server[Any]:
    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in TOOLS])

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return await (await ready()).call_tool(context, params)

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
        return await (await ready()).read_resource(context, params)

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


async def serve(ready: CallsOnceReady, stdio: Stdio) -> None:
    server = build_server(ready)
    # They have all of a file that the SDK uses.
    lines, pipe = cast(Any, with_huge_calls_cut(stdio)), cast(Any, stdio)
    async with stdio_server(lines, pipe) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
