"""A first day through the official Python client, with a handshake and stateless.

Usage: python_client.py BINARY
"""

import asyncio
import json
import sys
import tempfile
from importlib.metadata import version

from mcp import Client, StdioServerParameters

from stdio import NOW


async def first_day(mode, revision, home):
    environment = {"HOME": home, "BOOKMARKS_LIFECYCLE_NOW": NOW}
    server = StdioServerParameters(command=sys.argv[1], args=["--demo"], env=environment)
    async with Client(server, mode=mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return json.loads(result.content[0].text)

        assert client.protocol_version == revision, client.protocol_version
        assert len((await client.list_tools()).tools) == 24
        assert "`intake`" in (await client.get_prompt("clean_up_my_bookmarks")).messages[0].content.text
        assert (await call("intake"))["added"] == 480
        ids = [item["id"] for item in (await call("today"))["items"]]
        batch = (await call("decide", ids=ids, action="keep", actorClaim="user"))["batchId"]
        assert (await call("stats"))["decidedToday"] == 15
        assert (await call("undo", batchId=batch))["count"] == 15
        assert (await client.call_tool("list_layer", {"layer": "attic"})).is_error
        assert (await client.call_tool("list_bookmarks", {})).structured_content["items"] == []
    print(f"client: mcp {version('mcp')} ran a first day in {revision} (mode {mode})")


for mode, revision in [("legacy", "2025-11-25"), ("auto", "2026-07-28"), ("2026-07-28", "2026-07-28")]:
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(first_day(mode, revision, home))
