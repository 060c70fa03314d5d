// Starts the server acme as a harness would from a run's files, and has it fetch each URL.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { readFileSync } from "node:fs";

const { command, args, env } = JSON.parse(readFileSync(".spotlight/state/claude/mcp.json")).mcpServers.acme;
const client = new Client({ name: "agent", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: { ...process.env, ...env } }));
for (const url of process.argv.slice(2)) {
  const { content } = await client.callTool({ name: "fetch", arguments: { url } });
  for (const { text } of content) console.log(text);
}
await client.close();
