// The pages by which a person oversees agents: runs, the journal, integrations and changes.
// Each check works by keyboard, on a phone's screen and without scripts.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { api, applyPaths, button, check, listen, look, request, signIn, tabTo } from './browser.mjs';

const amount = { type: 'object', properties: { amount: { type: 'integer' }, note: { type: 'string' } } };
const post = (operationId, more) => ({ post: { operationId, requestBody: { content: { 'application/json': { schema: amount } } }, ...more } });
const paths = {
  '/refunds': post('createRefund', { description: `${'Gives money back to a customer. '.repeat(8)}\n\nIt cannot be undone.` }),
  '/notes': post('addNote', { summary: 'Adds a note to an order.' }),
  '/payouts': post('createPayout', { summary: 'Pays a seller.' }),
  '/cache/flush': { get: { operationId: 'deleteCache', summary: 'Empties the cache.' } },
};
for (let i = 100; i < 305; i++) paths[`/reports/${i}`] = { get: { operationId: `getReport${i}`, summary: `Gives report ${i}.` } };
await applyPaths('shop', paths, (_, response) => response.end('{}'), {
  approval: { 'add-note': false, 'create-refund': { unless: { amount: { maximum: 5000 } } } },
});
const setDesk = (...tools) => api('PUT', '/lines/main/stations/desk', { tools });
await setDesk('shop.create-*', 'shop.get-report*');

const link = (page, name) => page.getByRole('link', { name });
const rows = (page) => page.locator('.rows li');
const shows = (within, text) => within.getByText(text).first().waitFor();
const call = (run, tool, inputs, intent) => api('POST', '/calls', { tool: `shop.${tool}`, inputs, intent }, run.token);

async function press(target) {
  await tabTo(target);
  await target.page().keyboard.press('Enter');
}

async function open(name) {
  const { page, home } = await signIn({ scripts: false });
  await press(page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }));
  await page.getByRole('heading', { name, level: 1 }).waitFor();
  return { page, home };
}

check('a live run is found behind 200 others and ended, and its command is told', async () => {
  const script = 'echo "$SPOTLIGHT_RUN $SPOTLIGHT_TOKEN"; exec cat';
  const runner = spawn(process.env.SPOTLIGHT, ['run', '--station', 'desk', '--', 'sh', '-c', script]);
  try {
    const [id, token] = String(await once(runner.stdout, 'data')).trim().split(' ');
    const first = await call({ token }, 'create-payout', { amount: 100 }, 'Pay the seller for order 7.');
    await api('POST', `/calls/${first.id}/approval`, { forRun: true });
    await call({ token }, 'create-payout', { amount: 200 }, 'Pay the seller for order 8.');
    await call({ token }, 'create-refund', { amount: 9000 }, 'Refund order 9 in full.');
    const oldest = await api('POST', '/runs', { station: 'desk' });
    await api('DELETE', `/runs/${oldest.id}`);
    for (let i = 0; i < 200; i++) await api('DELETE', `/runs/${(await api('POST', '/runs', { station: 'desk' })).id}?finished`);

    const { page, home } = await open('Runs');
    assert.match(await rows(page).first().innerText(), new RegExp(`live.*${id}.*3 calls.*1 waiting`));
    await look(page, 'runs', { fullPage: false });
    await link(page, 'Earlier runs').press('Enter');
    await press(link(page, oldest.id));
    await shows(page, 'ended by owner');

    await page.goto(`${home}runs`);
    await press(link(page, id));
    await shows(page, 'owner allowed that');
    await shows(page, 'allowed for the run by owner');
    await look(page, 'run');
    await press(button(page, 'End this run'));
    await shows(page, 'ended by owner');
    assert.equal((await request('GET', '/me', undefined, token)).status, 401);
    assert.match(String(await once(runner.stderr, 'data')), new RegExp(`the run ${id} was ended by owner`));
    await press(button(page, 'Dismiss its waiting calls'));
    await shows(page, 'dismissed by owner');
  } finally {
    runner.stdin.end();
  }
});

check('the journal names callers and runs, and is filtered', async () => {
  const run = await api('POST', '/runs', { station: 'desk' });
  await call(run, 'get-report100');
  await call(run, 'create-refund', { amount: 1200, note: 'x'.repeat(400) }, 'Refund the <b>damaged</b> lamp.');
  assert.equal((await request('POST', '/calls', { tool: 'shop.delete-cache' }, run.token)).status, 403);

  const { page } = await open('Journal');
  await shows(page, 'ran unasked, since amount is at most 5000');
  await shows(page, "is not one of this run's tools");
  await look(page, 'journal');
  await press(page.getByText('Filter the calls'));
  await tabTo(page.getByLabel('Tool'));
  await page.keyboard.type('create-*');
  await tabTo(page.getByLabel('Run', { exact: true }));
  await page.keyboard.type(run.id);
  await page.keyboard.press('Enter');
  await link(page, 'Show all calls').waitFor();
  assert.equal(await rows(page).count(), 1);
  await look(page, 'journal-filtered');
  await press(link(page, run.id));
  await press(link(page, 'shop.get-report100'));
  await shows(page, /GET http:\S+\/reports\/100/);
  await shows(page, /not kept/);
});

check('an integration shows what writes unasked, and all of its tools', async () => {
  const { page } = await open('Integrations');
  await press(link(page, /^shop$/i));
  await shows(page, 'Tools 1 to 200 of 209');
  const colour = (name) => rows(page).filter({ hasText: name }).locator('.state').first().evaluate((badge) => getComputedStyle(badge).color);
  assert.notEqual(await colour('add-note'), await colour('get-report100'));
  await shows(rows(page).filter({ hasText: 'delete-cache' }), 'looks-like-a-write');
  await look(page, 'integration', { fullPage: false });
  await press(link(page, 'Next page').first());
  await shows(page, 'get-report304');

  await press(link(page, 'Can write without asking 2'));
  await shows(page, 'It waits unless amount is at most 5000');
  assert.equal(await rows(page).count(), 2);
  await press(page.locator('.description summary'));
  await shows(page, 'It cannot be undone.');
  await look(page, 'integration-unasked');
});

check('the list shows an MCP server that fails', async () => {
  let up = true;
  const url = await listen(async (asked, response) => {
    const { id, method } = JSON.parse(Buffer.concat(await asked.toArray()).toString() || '{}');
    const result = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'wiki', version: '1' } },
      'tools/list': { tools: [{ name: 'edit', description: 'Edits a page.', inputSchema: { type: 'object' } }] },
    }[method];
    if (!up || id === undefined) return response.writeHead(up ? 202 : 500).end();
    const outcome = result ? { result } : { error: { code: -32601, message: 'no such method' } };
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
  });
  const apply = () => api('POST', '/integrations', { definition: { integration: 'wiki', mcp: { url } } });
  await apply();
  up = false;
  await apply();
  const { page } = await open('Integrations');
  assert.match(await rows(page).filter({ hasText: 'wiki' }).innerText(), /failing[^]*These are the last good tools/);
  await look(page, 'integrations');
});

check('changes name the tools that were taken from a station', async () => {
  await setDesk('shop.create-refund', 'shop.add-note', 'shop.get-report*');
  const { page } = await open('Changes');
  assert.match(await rows(page).first().innerText(), /taken away\s+shop.create-payout/);
  await look(page, 'changes', { fullPage: false });
});
