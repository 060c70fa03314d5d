// Does with the command what a person would, for the MCP conformance suite: node conformance-client.mjs SPOTLIGHT FOLDER URL
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const [spotlight, folder, url] = process.argv.slice(2);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

// Runs the command, and follows any address that it prints as a browser would.
async function run(args, input = '') {
  const child = spawn(spotlight, args, { env: { SPOTLIGHT_HOME: `${folder}/${scenario}` }, stdio: ['pipe', 'inherit', 'pipe'] });
  const closed = once(child, 'close');
  child.stdin.end(input);
  let said = '';
  for await (const line of createInterface(child.stderr)) {
    said += line;
    console.error(line);
    if (line.startsWith('http://localhost:')) await fetch(line);
  }
  return { failed: (await closed)[0] !== 0, said };
}

const oauth2 = { discover: true };
if (scenario === 'auth/basic-cimd') oauth2.clientDocument = 'https://conformance-test.local/client-metadata.json';
if (given.client_secret) {
  Object.assign(oauth2, { clientId: given.client_id, clientSecret: 'secret.CLIENT' });
  await run(['secrets', 'set', 'CLIENT', '--host', 'localhost'], given.client_secret);
}
if (given.private_key_pem) {
  Object.assign(oauth2, { clientId: given.client_id, assertion: { key: 'secret.CLIENT' } });
  await run(['secrets', 'set', 'CLIENT', '--host', 'localhost'], given.private_key_pem);
}
if (scenario.startsWith('auth/client-credentials')) oauth2.grant = 'client_credentials';
const mcp = { url, auth: { oauth2: { connection: true } }, tools: { approval: { 'test-tool': false } } };
await run(['apply', '-', '--allow-host', 'localhost'], JSON.stringify({ integration: 'acme', connection: { oauth2 }, mcp }));

// A person who is told to connect again does so once.
let last;
for (let tries = 0; tries < 2 && (!last || last.said.includes('connect again')); tries++) {
  last = oauth2.grant ? {} : await run(['connect', 'acme']);
  if (!last.failed) last = await run(['acme', 'test-tool']);
}
process.exitCode = last.failed ? 1 : 0;
