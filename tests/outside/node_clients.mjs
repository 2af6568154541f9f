// A first day through the official Node clients. Usage: node node_clients.mjs BINARY

import assert from "node:assert/strict";
import { log } from "node:console";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { argv } from "node:process";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function firstDay(label, client, Transport, revision) {
  const home = mkdtempSync(join(tmpdir(), "client-"));
  const env = { HOME: home, BOOKMARKS_LIFECYCLE_NOW: "2026-12-28T09:00:00Z" };
  const transport = new Transport({ command: argv[2], args: ["--demo"], env });
  let agreed;
  transport.setProtocolVersion = (version) => (agreed = version);
  await client.connect(transport);
  const call = async (name, args = {}) => {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    return JSON.parse(result.content[0].text);
  };
  try {
    assert.equal(client.getNegotiatedProtocolVersion?.() ?? agreed, revision);
    assert.equal((await client.listTools()).tools.length, 24);
    const prompt = await client.getPrompt({ name: "clean_up_my_bookmarks" });
    assert.match(prompt.messages[0].content.text, /`intake`/);
    assert.equal((await call("intake")).added, 480);
    const ids = (await call("today")).items.map((item) => item.id);
    const { batchId } = await call("decide", { ids, action: "keep", actorClaim: "user" });
    assert.equal((await call("stats")).decidedToday, 15);
    assert.equal((await call("undo", { batchId })).count, 15);
    assert.ok((await client.callTool({ name: "list_layer", arguments: { layer: "attic" } })).isError);
    assert.deepEqual((await client.callTool({ name: "list_bookmarks" })).structuredContent.items, []);
    log(`client: ${label} ran a first day in ${revision}`);
  } finally {
    await client.close();
    rmSync(home, { recursive: true });
  }
}

const info = { name: "first-day", version: "1" };
const pinned = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
await firstDay("@modelcontextprotocol/sdk", new SdkClient(info), SdkTransport, "2025-11-25");
await firstDay("@modelcontextprotocol/client", new Client(info), StdioClientTransport, "2025-11-25");
await firstDay("@modelcontextprotocol/client", new Client(info, pinned), StdioClientTransport, "2026-07-28");
