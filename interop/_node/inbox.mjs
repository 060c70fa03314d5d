// Decides an agent's calls in Chromium: node inbox.mjs CHROMIUM SPOTLIGHT SIGN-IN-LINK [FOLDER FOR SCREENSHOTS]
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';

const [executablePath, spotlight, link, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const context = await browser.newContext({ viewport: { width: 1040, height: 720 } });
context.setDefaultTimeout(15000);
const page = await context.newPage();
const problems = [];
page.on('console', (message) => message.text().includes('status of 4') || problems.push(message.text()));
page.on('pageerror', (error) => problems.push(error.message));
page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());

const run = (...args) => new Promise((resolve) => {
  execFile(spotlight, args, { timeout: 40000 }, (error, stdout, stderr) => resolve({ status: error ? error.code : 0, stdout, stderr }));
});
const refund = (intent, ...flags) => run('run', '--station', 'support', '--', spotlight, 'stripe', 'create-refund', '--wait', '--intent', intent, ...flags);
const rowOf = (intent) => page.locator('.row', { has: page.locator('.what', { hasText: intent }) });
const button = (card, name) => card.getByRole('button', { name, exact: true });

// Each page must fit a phone, and have a dark form.
async function look(name) {
  const backgrounds = new Set();
  for (const [suffix, width, height, colorScheme] of [['-phone', 375, 760, 'dark'], ['', 1040, 720, 'light']]) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width}`);
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    if (shots) await page.screenshot({ path: `${shots}/${name}${suffix}.png`, fullPage: true });
  }
  assert.equal(backgrounds.size, 2);
}

try {
  await fetch(link); // as a chat program's preview does
  await page.goto(link);
  await button(page, 'Sign in').press('Enter');
  await page.getByText('No call waits').waitFor();
  assert.equal(await page.evaluate(() => document.cookie), '');

  // An agent's own web server, on another port of the same host, gets neither the cookie nor its path.
  const heard = [];
  const theirs = createServer((request, response) => response.end(`${heard.push(JSON.stringify(request.headers))}`)).listen(0, '127.0.0.1').unref();
  await once(theirs, 'listening');
  const home = page.url();
  await page.evaluate((url) => { location.href = url; }, `http://127.0.0.1:${theirs.address().port}/`);
  await page.waitForURL((url) => url.href !== home);
  assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length), 0);
  assert.doesNotMatch(heard.join(), /cookie|\/s\//);
  // The plain addresses still lead to the session's pages.
  await page.goto(new URL('/journal', link).href);
  await page.waitForURL(`${home}journal`);
  await page.getByRole('link', { name: 'Inbox' }).click();
  await page.waitForURL(home);
  let loads = 0;
  page.on('load', () => loads++);

  const approved = refund('Refund the second charge for order 7731, which was paid twice.', '--charge', 'ch_1002', '--amount', '4200', '--reason', 'duplicate');
  const first = rowOf('paid twice');
  const amount = first.locator('[name="input.amount"]');
  await first.getByText('It pays money back to a customer.').waitFor();
  await look('inbox');
  await amount.fill('0');
  await button(first, 'Approve').click();
  await first.locator('.field:has([name="input.amount"][aria-invalid]) .wrong').waitFor();

  // Another call arrives in the middle of a number.
  await amount.fill('21');
  const place = await button(first, 'Approve').boundingBox();
  const markup = '</textarea><img src=x onerror=alert(1)><script>alert(2)</script>';
  const dismissed = refund(`Markup ${markup}`, '--charge', 'ch_1001', '--amount', '1', '--note', markup);
  const second = rowOf('Markup');
  await second.waitFor();
  assert.deepEqual(await button(first, 'Approve').boundingBox(), place);
  await page.keyboard.type('00');
  await second.locator('.opener').dispatchEvent('click'); // which leaves the focus in the number
  assert.equal(await amount.inputValue(), '2100');
  assert.equal(await second.locator('h2').textContent(), `Markup ${markup}`);
  assert.equal(await second.locator('[name="input.note"]').inputValue(), markup);
  assert.equal(await page.locator('main img, main script').count(), 0);
  await look('two-calls');

  await page.keyboard.press('Enter'); // which previews, and does not approve
  await first.locator('.request', { hasText: 'amount=2100' }).waitFor();
  assert.equal(await first.locator('.wrong').count(), 0);
  while ((await page.evaluate(() => document.activeElement.textContent)) !== 'Approve') await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await first.locator('.opener').getByText('Approved by owner, with changes. The API answered 200.').waitFor();
  const answer = await approved;
  assert.equal(answer.status, 0, answer.stderr);
  assert.equal(JSON.parse(answer.stdout).amount, 2100);

  await second.getByLabel('Reason for dismissing').fill('That charge was right.');
  await page.keyboard.press('Enter');
  await second.locator('.opener').getByText('Dismissed by owner').waitFor();
  const refusal = await dismissed;
  assert.equal(refusal.status, 4);
  assert.equal(JSON.parse(refusal.stdout).reason, 'That charge was right.');

  const elsewhere = refund('Decided elsewhere', '--charge', 'ch_1001', '--amount', '2');
  await run('inbox', 'dismiss', await rowOf('elsewhere').getAttribute('data-id'));
  await rowOf('elsewhere').getByText('Dismissed by owner').last().waitFor();
  assert.equal((await elsewhere).status, 4);
  assert.equal(loads, 0);
  await look('decided');

  const plain = await (await browser.newContext({ javaScriptEnabled: false, storageState: await context.storageState() })).newPage();
  const unscripted = refund('Without scripts', '--charge', 'ch_1001', '--amount', '3');
  await rowOf('Without scripts').waitFor();
  await plain.goto(page.url());
  await plain.locator('[name="input.amount"]').fill('4');
  await button(plain, 'Approve').click();
  await plain.getByText('with changes').waitFor();
  assert.equal((await unscripted).status, 0);

  await first.locator('.opener').click();
  await first.getByRole('link', { name: 'An agent' }).click();
  await page.getByText('edited by owner').waitFor();
  await look('run');
  await page.getByRole('link', { name: 'Integrations' }).click();
  await page.getByRole('link', { name: 'Stripe' }).click();
  await page.getByText('list-charges').waitFor();
  await look('integration');
  await button(page, 'Sign out').click();
  await page.getByText('You are signed out').waitFor();
  assert.equal(await page.evaluate(() => localStorage.length + sessionStorage.length), 0);
  theirs.close().closeAllConnections();
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
