// Unpacks a bundle outside the checkout, and starts it as Claude Desktop would.
//     node bundle.mjs BUNDLE SAMPLES FOLDER
import assert from "node:assert/strict";
import { log } from "node:console";
import fs from "node:fs";
import path from "node:path";
import { argv } from "node:process";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [mcpbPath, samples, folder] = argv.slice(2);
const [extensionPath, home] = ["unpacked", "home"].map((name) => path.join(folder, name));
assert(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true }));
const manifest = JSON.parse(fs.readFileSync(path.join(extensionPath, "manifest.json"), "utf8"));
// Some hosts lose the executable bit.
fs.chmodSync(path.join(extensionPath, manifest.server.entry_point), 0o644);
fs.cpSync(path.join(samples, "chromium"), path.join(home, ".config/chromium"), { recursive: true });

const { command, args, env } = await getMcpConfigForManifest({
  manifest,
  extensionPath,
  systemDirs: { HOME: home },
  userConfig: { drip_per_day: 3 },
  pathSeparator: path.sep,
});
const client = new Client({ name: "bundle", version: "0" });
await client.connect(new StdioClientTransport({ command, args, env: { ...env, HOME: home }, cwd: home }));
const call = async (name, given = {}) => JSON.parse((await client.callTool({ name, arguments: given })).content[0].text);

assert((await call("intake")).added > 3);
const { items } = await call("today");
assert.equal(items.length, 3, "the field reaches its variable");
await call("decide", { ids: [items[0].id], action: "drop" });
const { applyPath, changes } = await call("export_clean", { source: "chromium" });
assert(changes.dropped > 0 && applyPath.startsWith(home) && fs.existsSync(path.join(applyPath, "manifest.json")));
await client.close();
log("bundle: unpacked, took in a profile and wrote an apply page");
