// A shop whose writes wait, for the tests of the inbox.
import { text } from 'node:stream/consumers';
import { api, applyPaths } from './browser.mjs';

const string = { type: 'string' };
const post = (operationId, properties, type = 'application/json') => ({
  post: { operationId, requestBody: { content: { [type]: { schema: { type: 'object', properties } } } } },
});
const paths = {
  '/refunds': post('createRefund', { charge: string, amount: { type: 'integer' }, reason: string }),
  '/emails': post('sendEmail', { to: string, subject: string, tags: { type: 'object' } }),
  '/contents': post('putContents', { path: string, content: string }),
  '/uploads': post('upload', { file: { type: 'string', format: 'binary' } }, 'multipart/form-data'),
};

// The body of each request that the shop has got.
export const sent = [];
let answerable = Promise.resolve();

await applyPaths('shop', paths, async (request, response) => {
  sent.push(await text(request));
  await answerable;
  response.end('{"status":"succeeded"}');
});

// Has the shop withhold its answers until the function that this returns is called.
export function stall() {
  const { promise, resolve } = Promise.withResolvers();
  answerable = promise;
  return resolve;
}

export const startRun = (token) => api('POST', '/runs', { tools: ['shop.*'] }, token);
export const call = (run, tool, inputs, intent) => api('POST', '/calls', { tool: `shop.${tool}`, inputs, intent }, run.token);

let orders = 7700;

export async function holdRefund(run) {
  const order = ++orders;
  const inputs = { charge: `ch_${order}`, amount: 100 * (order % 89), reason: 'duplicate' };
  return (await call(run, 'create-refund', inputs, `Refund the second charge for order ${order}, which was paid twice.`)).id;
}

export async function holdEmail(run) {
  const order = ++orders;
  const inputs = { to: `customer${order}@example.com`, subject: 'Your order is on its way' };
  return (await call(run, 'send-email', inputs, `Tell the customer that order ${order} has shipped.`)).id;
}

// Empties the inbox, and then holds so many calls of two runs, of which each third is an email. It returns their ids.
export async function fillInbox(count) {
  await api('POST', '/dismissals', { tool: 'shop' });
  sent.length = 0;
  const runs = [await startRun(), await startRun()];
  const ids = [];
  for (let i = 0; i < count; i++) ids.push(await (i % 3 === 2 ? holdEmail : holdRefund)(runs[i % 2]));
  return ids;
}

export const stateOf = async (id) => (await api('GET', `/calls/${id}`)).state;
export const rowOf = (page, id) => page.locator(`#row-${id}`);
export const openerOf = (page, id) => rowOf(page, id).locator('.opener');
export const cardOf = (page, id) => page.locator(`#call-${id}`);

export async function openCard(page, id) {
  if (await cardOf(page, id).count() === 0) await openerOf(page, id).press('Enter');
  await cardOf(page, id).waitFor();
  return cardOf(page, id);
}
