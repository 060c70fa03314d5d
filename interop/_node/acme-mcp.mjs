// An MCP server that fetches with its key, and knows nothing of proxies.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { execFileSync } from "node:child_process";
import https from "node:https";
import { text } from "node:stream/consumers";
import { z } from "zod";

const authorization = "Bearer " + process.env.ACME_KEY;
const python = `import sys, urllib.request as r
print(r.urlopen(r.Request(sys.argv[1], headers={"Authorization": sys.argv[2]})).read().decode(), end="")`;
const clients = {
  fetch: async (url) => (await fetch(url, { headers: { authorization } })).text(),
  https: (url) => new Promise((resolve, reject) => https.get(url, { headers: { authorization } }, (r) => resolve(text(r))).on("error", reject)),
  curl: (url) => execFileSync("curl", ["-sS", "-H", "Authorization: " + authorization, url]).toString(),
  python: (url) => execFileSync("python3", ["-c", python, url, authorization]).toString(),
};

const server = new McpServer({ name: "acme", version: "1" });
server.registerTool("fetch", { inputSchema: { url: z.string() } }, async ({ url }) => {
  const content = [];
  for (const [name, client] of Object.entries(clients)) {
    content.push({ type: "text", text: `${name}: ${await client(url)}`.replaceAll(process.env.ACME_KEY, "STAND-IN") });
  }
  return { content };
});
await server.connect(new StdioServerTransport());
