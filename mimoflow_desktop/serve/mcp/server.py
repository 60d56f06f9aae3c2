"""The `workflow` tool over the Model Context Protocol, on stdin and stdout."""

import asyncio
import itertools

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from mimoflow_desktop import __version__
from mimoflow_desktop.runtime.workflows import list_workflows
from mimoflow_desktop.serve.gateway import Gateway
from mimoflow_desktop.serve.mcp.description import INSTRUCTIONS, PARAMETERS, describe
from mimoflow_desktop.serve.mcp.tool import WorkflowTool

NAME = "workflow"


async def serve_stdio(gateway: Gateway) -> None:
    """Serves until stdin closes. Meanwhile all other output, children's too, goes to stderr."""
    tool = WorkflowTool(gateway)

    async def list_tools(
        _context: ServerRequestContext, _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        found = await asyncio.to_thread(list_workflows, gateway.workspace, gateway.service.settings.limits)
        description = describe(found, gateway.options.allow)
        return types.ListToolsResult(
            tools=[types.Tool(name=NAME, description=description, input_schema=PARAMETERS)]
        )

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name != NAME:
            raise MCPError(types.INVALID_PARAMS, f"The only tool is `{NAME}`.")
        ticks = itertools.count(1)  # progress must rise each time, which a count of agents does not
        reply = await tool.call(
            params.arguments or {}, lambda text: context.session.report_progress(next(ticks), message=text)
        )
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in reply.texts], is_error=reply.failed
        )

    server = Server(
        "mimoflow",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
