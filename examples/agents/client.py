"""Lists a station's tools and makes one call, as an agent's loop would: python client.py STATION TOOL ARGUMENTS"""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(station, tool, arguments):
    # The SDK gives a server only a few variables, so those that name the workspace are passed on.
    env = {name: value for name, value in os.environ.items() if name.startswith("SPOTLIGHT_")}
    server = StdioServerParameters(command="spotlight", args=["mcp", "--station", station], env=env)
    async with stdio_client(server) as streams, ClientSession(*streams) as spotlight:
        await spotlight.initialize()
        print([listed.name for listed in (await spotlight.list_tools()).tools])
        result = await spotlight.call_tool(tool, json.loads(arguments))
        print("\n".join(part.text for part in result.content if part.type == "text"))


asyncio.run(main(*sys.argv[1:]))
