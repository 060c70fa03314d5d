// Checks in Chromium, with and without scripts, that the inbox sends only what a person meant, and that signing out
// leaves no session.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { DESK, api, applyPaths, button, check as declare, listen, look, request, signIn } from './browser.mjs';

const SECRET = 'sk-live-0123456789abcdef';
// For this long after a card moves, the inbox takes no click on a button.
const SETTLE_MS = 600;

const properties = {
  amount: { type: 'integer' },
  title: { type: 'string' },
  text: { type: 'string' },
  lines: { type: 'array', items: { type: 'object', properties: { cents: { type: 'integer' } } } },
};
const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
const sent = [];
await applyPaths('shop', { '/pay': { post: { operationId: 'pay', requestBody } } }, async (asked, response) => {
  sent.push(await json(asked));
  response.end('{}');
});
await api('PUT', '/secrets/KEY', { value: SECRET, bindings: [{ host: 'api.example' }] });
await api('PUT', '/people/ann', { name: 'ann', scopes: ['approve'] });

async function hold(inputs) {
  const run = await api('POST', '/runs', { tools: ['shop.*'] });
  const call = await api('POST', '/calls', { tool: 'shop.pay', inputs, intent: 'Pay the supplier.' }, run.token);
  return call.id;
}

const field = (within, name) => within.locator(`[name="input.${name}"]`);
const errorOf = (within, name) => within.locator(`.field:has([name="input.${name}"]) .wrong`);
// In the inbox, what becomes of a call is said in its row.
const cardOf = (page, id) => page.locator(`#row-${id}, main > #call-${id}`);

// Approves a card, and returns what the API got.
async function approve(card) {
  await button(card, 'Approve').press('Enter');
  await card.getByText('The API answered 200.').last().waitFor();
  assert.equal(sent.length, 1);
  return sent.pop();
}

async function assertRefused(card, error) {
  await button(card, 'Approve').press('Enter');
  await error.waitFor();
  assert.deepEqual(sent, []);
}

for (const scripts of [true, false]) {
  const suffix = scripts ? 'with scripts' : 'without scripts';
  let page;
  let home;

  // Goes to the inbox, and opens a call's card. Without scripts, that leads to its own page unless it is alone.
  async function show(id) {
    await page.goto(home);
    if (await page.locator(`#call-${id}`).count() === 0) await page.locator(`#row-${id} .opener`).press('Enter');
    await page.locator(`#call-${id}`).waitFor();
    return cardOf(page, id);
  }

  const open = async (inputs) => show(await hold(inputs));

  function check(name, run) {
    return declare(`${name}, ${suffix}`, async () => {
      await api('POST', '/dismissals', { tool: 'shop' });
      if (!page) ({ page, home } = await signIn({ scripts, viewport: DESK, shared: true }));
      await run();
    });
  }

  for (const previews of [true, false]) {
    check(`"Read it all" keeps a change that was ${previews ? 'previewed' : 'only typed'}`, async () => {
      const card = await open({ amount: 5000, text: `${previews} ${suffix} `.repeat(2500) });
      await field(card, 'amount').fill('50');
      if (previews) {
        await button(card, 'Preview changes').click();
        await card.getByText('Request, as changed').waitFor();
        await page.goto(home);
      }
      await button(card, 'Read it all to approve').press('Enter');
      await page.waitForURL(/calls/);
      assert.equal((await approve(card)).amount, 50);
    });
  }

  check('links, Back and reload keep changes', async () => {
    const card = await open({ amount: 5000, title: suffix });
    await field(card, 'amount').fill('50');
    await card.getByLabel('Leave out title').check();
    const id = await card.getAttribute('data-id');
    await card.getByRole('link', { name: 'An agent' }).click();
    await page.waitForURL(/runs/);
    await page.goBack();
    assert.equal(await field(card, 'amount').inputValue(), '50');
    // Without scripts, only a form can tell the server what was typed.
    if (!scripts) await button(card, 'Preview changes').click();
    const newer = await open({ amount: 7, title: suffix });
    assert.equal(await field(newer, 'amount').inputValue(), '7');
    await show(id);
    assert.equal(await field(card, 'amount').inputValue(), '50');
    await card.getByRole('link', { name: 'shop.pay', exact: true }).click();
    await page.waitForURL(/calls/);
    assert.deepEqual(await approve(card), { amount: 50 });
  });

  check('Undo brings back what was asked for', async () => {
    const card = await open({ amount: 5001, title: suffix });
    await field(card, 'amount').fill('50');
    await button(card, 'Preview changes').click();
    await card.getByText('Request, as changed').waitFor();
    await button(card, 'Undo changes').click();
    await card.getByText('Request', { exact: true }).waitFor();
    await page.reload();
    assert.equal((await approve(card)).amount, 5001);
  });

  check('a call that becomes a repeat says so before it is sent', async () => {
    const inputs = { amount: 1, title: `twice ${suffix}` };
    const first = await hold(inputs);
    const second = await open(inputs);
    const notice = second.getByText('Approving this sends it again.');
    if (scripts) {
      const ownPage = await page.context().newPage();
      await ownPage.goto(`${home}calls/${await second.getAttribute('data-id')}`);
      await api('POST', `/calls/${first}/approval`, {});
      sent.pop();
      await notice.waitFor();
      await ownPage.getByText('Approving this sends it again.').waitFor();
      await ownPage.close();
      await page.waitForTimeout(SETTLE_MS);
    } else {
      await api('POST', `/calls/${first}/approval`, {});
      sent.pop();
      await assertRefused(second, notice);
    }
    if (scripts) await look(page, 'repeat');
    assert.deepEqual(await approve(second), inputs);
  });

  check('a repeat that no poll has found yet is not sent', async () => {
    const inputs = { amount: 2, title: `twice ${suffix}` };
    const first = await hold(inputs);
    await page.route(/arrivals/, (route) => route.abort());
    const second = await open(inputs);
    await api('POST', `/calls/${first}/approval`, {});
    sent.pop();
    await assertRefused(second, second.getByText('Approving this sends it again.'));
    await page.unroute(/arrivals/);
    await page.waitForTimeout(SETTLE_MS);
    assert.deepEqual(await approve(second), inputs);
  });

  check('an integer takes digits alone', async () => {
    const card = await open({ amount: 4200, title: suffix, lines: [{ cents: 1 }] });
    await field(card, 'amount').fill('42.00');
    await field(card, 'lines').fill('[{"cents": 1e3}]');
    await assertRefused(card, errorOf(card, 'amount').getByText('42.00 has a point'));
    await errorOf(card, 'lines').getByText('1e3 at lines.0.cents').waitFor();
    await field(card, 'amount').fill('42');
    await field(card, 'lines').fill('[]');
    assert.deepEqual(await approve(card), { amount: 42, title: suffix, lines: [] });
  });

  check('Enter adds no line break to a long line', async () => {
    const title = `A title that is a good deal longer than forty characters, ${suffix}`;
    const card = await open({ title });
    await field(card, 'title').fill(`${title}!`);
    await page.keyboard.press('Enter');
    if (scripts) {
      await card.getByText('Request, as changed').waitFor();
    } else {
      await assertRefused(card, errorOf(card, 'title').getByText('line break'));
      await field(card, 'title').fill(`${title}!`);
    }
    assert.deepEqual(await approve(card), { title: `${title}!` });
  });

  check('a line break that is meant is sent', async () => {
    const card = await open({ title: suffix });
    await field(card, 'title').fill('one');
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('two');
    if (!scripts) {
      await assertRefused(card, errorOf(card, 'title'));
      await card.getByRole('checkbox', { name: 'Send the line breaks' }).check();
    }
    assert.deepEqual(await approve(card), { title: 'one\ntwo' });
  });

  check('[secret] is never sent', async () => {
    const inputs = { title: `${suffix} ${SECRET}`, lines: [{ key: SECRET, cents: 1 }] };
    const card = await open(inputs);
    await field(card, 'title').fill('Use [secret]');
    await field(card, 'lines').fill('[{"key": "[secret]", "cents": 2}]');
    await assertRefused(card, errorOf(card, 'title').getByText('hidden value'));
    await errorOf(card, 'lines').getByText('hidden value').waitFor();
    await button(card, 'Undo changes').click();
    await errorOf(card, 'title').waitFor({ state: 'detached' });
    assert.deepEqual(await approve(card), inputs);
  });

  check('invisible characters are spelled out', async () => {
    const inputs = { title: `a\ufe0f\u200d\u3164\u{e0100}b ${suffix}` };
    const card = await open(inputs);
    const spelled = String.raw`a\ufe0f\u200d\u3164\udb40\udd00b`;
    assert.ok((await field(card, 'title').inputValue()).includes(spelled));
    assert.ok((await card.locator('.request').textContent()).includes(spelled));
    assert.doesNotMatch(await page.content(), /\p{Default_Ignorable_Code_Point}/u);
    assert.deepEqual(await approve(card), inputs);
  });

  check('a large call is read and approved on its own page', async () => {
    const inputs = { text: `${suffix} `.repeat(20000) };
    const card = await open(inputs);
    if (scripts) await look(page, 'large');
    await card.getByText('Read it all to approve').press('Enter');
    await page.waitForURL(/calls/);
    assert.deepEqual(await approve(card), inputs);
  });

  const sessions = async () => (await page.context().cookies()).filter((cookie) => cookie.name === 'spotlight');
  const statusOf = async (token) => (await request('GET', '/me', undefined, token)).status;

  check('signing out leaves no session, and other ports learn none', async () => {
    const [first] = await sessions();
    const heard = [];
    const otherPort = await listen((asked, response) => {
      heard.push(asked.headers.cookie);
      response.end();
    });
    for (const path of ['/', '/s/', '/sign-in']) await page.goto(otherPort + path);
    assert.ok(!heard.join().includes(first.value) && !heard.join().includes(first.path));
    const [, sealed] = heard.find(Boolean).split('=');
    assert.equal(await statusOf(sealed), 401);

    // Another port can also take that cookie away, and then the script ends the session.
    if (scripts) await page.context().clearCookies({ path: '/sign-in' });
    const ended = scripts && page.waitForResponse(`${home}sign-out`);
    await signIn({ page, person: 'ann' });
    await ended;
    const second = (await sessions()).find((cookie) => cookie.value !== first.value);
    await button(page, 'Sign out').click();
    await page.getByText('You are signed out').waitFor();
    assert.deepEqual([await statusOf(first.value), await statusOf(second.value)], [401, 401]);
  });
}
