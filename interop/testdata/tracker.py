"""A stateful MCP server: each session selects a project, and items are added to that one."""

import asyncio
import random

from fastmcp import Context, FastMCP
from fastmcp.utilities.types import Image
from starlette.responses import JSONResponse, Response

mcp = FastMCP("tracker", instructions="Select a project before you add an item.")
held = {"items": [], "cancelled": 0}
picture = b"\x89PNG\r\n\x1a\n" + random.randbytes(300_000)
reads = {"readOnlyHint": True}


@mcp.tool(annotations=reads)
async def select_project(name: str, ctx: Context) -> str:
    """Selects the project that later calls use."""
    await ctx.set_state("project", name)
    return f"selected {name}"


@mcp.tool
async def add_item(title: str, ctx: Context) -> dict:
    """Adds an item to the selected project."""
    item = f"{await ctx.get_state('project') or 'default'}/{title}"
    held["items"].append(item)
    return {"added": item}


@mcp.tool(annotations=reads)
async def screenshot(ctx: Context):
    """Draws the board."""
    await ctx.report_progress(1, 2, "drawing")
    return ["The board.", Image(data=picture, format="png")]


@mcp.tool(annotations=reads)
async def hang(ctx: Context) -> str:
    """Never answers."""
    try:
        await ctx.report_progress(1, None, "hanging")
        await asyncio.Event().wait()
    finally:
        held["cancelled"] += 1


@mcp.custom_route("/held", methods=["GET"])
async def get_held(request):
    return JSONResponse(held)


@mcp.custom_route("/picture", methods=["GET"])
async def get_picture(request):
    return Response(picture)
