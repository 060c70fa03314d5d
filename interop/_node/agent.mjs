// Plays an agent with the TypeScript SDK's client, and the person who approves: node agent.mjs SPOTLIGHT MCP-CONFIG.json
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const [spotlight, config] = process.argv.slice(2);
for (const server of Object.values(JSON.parse(readFileSync(config)).mcpServers)) {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
    : new StdioClientTransport(server));
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ['stripe_create-refund', 'stripe_list-charges', 'call', 'wait']);
  const charges = await client.callTool({ name: 'stripe_list-charges' });
  const charge = JSON.parse(charges.content[0].text).data[1].id;

  let approved;
  const refund = await client.callTool({ name: 'stripe_create-refund', arguments: { charge, amount: 4200, intent: 'It was paid twice.' } }, undefined, {
    onprogress: ({ message }) => {
      approved ??= execFileSync(spotlight, ['inbox', 'approve', message.match(/The call (\w+) waits/)[1]]);
    },
  });
  assert.equal(JSON.parse(refund.content[0].text).status, 'succeeded');
  await assert.rejects(client.callTool({ name: 'stripe_approve' }), { code: -32602 });
  await client.close();
}
