// The inbox on a busy day, on a phone and by keyboard.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { DESK, PHONE, api, button, check, hasFocus, look, signIn, tabTo } from './browser.mjs';
import {
  call, cardOf, fillInbox, holdRefund, openCard, openerOf, rowOf, sent, stall, startRun, stateOf,
} from './shop.mjs';

// For this long after a card has moved, the inbox takes no click or key that approves.
const SETTLE_MS = 600;
const listed = (page) => page.locator('.row').evaluateAll((rows) => rows.map((row) => row.dataset.id));
const topOf = async (element) => Math.round((await element.boundingBox()).y);
const screens = (page) => page.evaluate((height) => document.documentElement.scrollHeight / height, PHONE.height);

check('sixty calls are a short list, which keys and filters lead through', async () => {
  const ids = await fillInbox(60);
  const { page } = await signIn();
  const { keyboard } = page;
  assert.equal(await page.title(), '(60) Inbox · Spotlight');
  assert.deepEqual(await listed(page), ids);
  assert.ok(await screens(page) < 7);
  await look(page, 'list', { fullPage: false });
  assert.ok(await tabTo(openerOf(page, ids[17])) <= 30);

  for (const key of ['j', 'ArrowDown', 'k', 'Enter']) await keyboard.press(key);
  await cardOf(page, ids[18]).waitFor();
  await look(page, 'open', { fullPage: false });
  await page.waitForTimeout(SETTLE_MS);
  await keyboard.press('Control+Enter');
  await openerOf(page, ids[18]).getByText('Approved by owner').waitFor();
  await cardOf(page, ids[18]).waitFor({ state: 'detached' });
  assert.equal(sent.length, 1);
  assert.ok(await hasFocus(openerOf(page, ids[18])));

  for (const key of ['j', 'Enter']) await keyboard.press(key);
  await cardOf(page, ids[19]).waitFor();
  await keyboard.press('d');
  await keyboard.type('Just ask a day later.');
  await keyboard.press('Enter');
  await openerOf(page, ids[19]).getByText('Just ask a day later.').waitFor();

  const newest = await holdRefund(await startRun());
  await rowOf(page, newest).waitFor();
  assert.deepEqual(await listed(page), [...ids, newest]);
  assert.equal(await page.title(), '(59) Inbox · Spotlight');

  await keyboard.press('/');
  await keyboard.type('SHIPPED example.com');
  await page.getByText('20 of 59').waitFor();
  assert.deepEqual(await listed(page), ids.filter((_, i) => i % 3 === 2));
  await page.getByLabel('Filter by run').selectOption((await api('GET', `/calls/${ids[2]}`)).run);
  await page.getByText('10 of 59').waitFor();
  await page.reload();
  assert.equal((await listed(page)).length, 10);
  await page.getByLabel('Filter by tool').selectOption('shop.create-refund');
  await page.getByText('No waiting call matches').waitFor();
  await look(page, 'no-match');
  assert.equal(sent.length, 1);
});

check('many are dismissed by keyboard, and none that was not selected', async () => {
  const ids = await fillInbox(8);
  const { page } = await signIn();
  for (const key of ['j', 'x', 'j', 'j', 'x', 'd']) await page.keyboard.press(key);
  await page.keyboard.type('Not today.');
  await look(page, 'selected', { fullPage: false });
  await page.keyboard.press('Enter');
  await openerOf(page, ids[2]).getByText('Not today.').waitFor();
  assert.ok(await hasFocus(openerOf(page, ids[2])));
  assert.deepEqual(await Promise.all(ids.slice(0, 3).map(stateOf)), ['dismissed', 'waiting', 'dismissed']);

  await page.getByRole('link', { name: 'Select all' }).click();
  const late = await holdRefund(await startRun());
  await rowOf(page, late).waitFor();
  await button(page, 'Dismiss 6 selected').click();
  await page.getByText('1 waiting').waitFor();
  assert.equal(await stateOf(late), 'waiting');
});

check('without scripts, calls are filtered, approved in turn and dismissed together', async () => {
  const ids = await fillInbox(9);
  const { page } = await signIn({ scripts: false });
  await openerOf(page, ids[0]).press('Enter');
  await look(page, 'call');
  await button(page, 'Approve').press('Enter');
  await page.getByText('Approved by owner').waitFor();
  await look(page, 'approved');
  await page.getByRole('link', { name: 'Next waiting call' }).click();
  await cardOf(page, ids[1]).waitFor();
  await page.getByRole('link', { name: 'Inbox' }).click();
  await page.getByLabel('Filter by tool').selectOption('shop.send-email');
  await button(page, 'Filter').click();
  await page.getByText('3 of 8').waitFor();
  await page.getByRole('link', { name: 'Select all' }).click();
  await button(page, 'Dismiss selected').waitFor();
  await look(page, 'unscripted');
  await button(page, 'Dismiss selected').click();
  await page.getByText('Dismissed 3.').waitFor();
  assert.equal(await page.title(), '(5) Inbox · Spotlight');
});

check('a slow approval says that it is sending, and leaves the person where they have gone', async () => {
  const ids = await fillInbox(30);
  const { page } = await signIn();
  for (const [id, onward] of [[ids[0], ids[20]], [ids[1], null]]) {
    const card = await openCard(page, id);
    const answer = stall();
    await button(card, 'Approve').press('Enter');
    await card.locator('.state', { hasText: 'sending' }).waitFor();
    if (onward) await openerOf(page, onward).focus();
    else await page.evaluate(() => scrollTo(0, 1800)); // as a finger does, which leaves the focus behind
    const place = await topOf(rowOf(page, ids[20]));
    answer();
    await openerOf(page, id).getByText('The API answered 200.').waitFor();
    await card.waitFor({ state: 'detached' });
    assert.ok(Math.abs(await topOf(rowOf(page, ids[20])) - place) <= 1);
    assert.ok(await hasFocus(openerOf(page, onward ?? id)));
  }
});

check('Approve during a preview sends what was typed', async () => {
  const [id] = await fillInbox(1);
  const { page } = await signIn();
  const preview = Promise.withResolvers();
  await page.route(/preview$/, preview.resolve);
  const card = cardOf(page, id);
  await card.locator('[name="input.amount"]').fill('1,000');
  await button(card, 'Approve').press('Enter');
  await card.getByText('no comma').waitFor();
  assert.equal(await card.locator('.state').textContent(), 'waiting');
  await look(page, 'wrong');
  await card.locator('[name="input.amount"]').fill('1000');
  await page.keyboard.press('Enter');
  const held = await preview.promise;
  await button(card, 'Approve').press('Enter');
  await openerOf(page, id).getByText('with changes').waitFor();
  await held.continue();
  assert.deepEqual(sent.map((body) => JSON.parse(body).amount), [1000]);
});

check('a card that someone else decides says who, and keeps its place and the focus', async () => {
  const ids = await fillInbox(3);
  const { page, home } = await signIn({ viewport: DESK });
  const card = await openCard(page, ids[0]);
  await tabTo(button(card, 'Approve'));
  const place = await topOf(rowOf(page, ids[1]));
  await api('POST', `/calls/${ids[0]}/dismissal`, { reason: 'It was refunded by hand.' });
  await card.getByText('Dismissed by owner').waitFor();
  assert.ok(await hasFocus(card.locator('.outcome')));
  assert.equal(await topOf(rowOf(page, ids[1])), place);
  assert.equal(await card.locator('button:enabled').count(), 0);
  await look(page, 'greyed');
  await page.keyboard.press('j');
  assert.ok(await hasFocus(openerOf(page, ids[1])));

  await page.goto(`${home}calls/${ids[1]}`);
  await page.locator('[name="input.amount"]').focus();
  await api('POST', `/calls/${ids[1]}/approval`, {});
  await page.getByText('succeeded').waitFor();
  assert.equal(await page.locator('main button, main textarea').count(), 0);
  assert.ok(await hasFocus(page.locator('.outcome')));
});

check('a tool is allowed for the rest of a run', async () => {
  await fillInbox(0);
  const run = await startRun();
  const first = await holdRefund(run);
  const { page, home } = await signIn();
  await tabTo(button(page, 'Approve, and allow for this run'));
  await page.keyboard.press('Enter');
  await openerOf(page, first).getByText('allowed its tool for the rest of this run').waitFor();
  await page.goto(`${home}calls/${await holdRefund(run)}`);
  await page.getByText('because owner allowed its tool for this run').waitFor();
  assert.equal(sent.length, 2);
});

check('text in base64 is read, and a file is saved and never shown', async () => {
  await fillInbox(0);
  const run = await startRun();
  const encode = (text) => Buffer.from(text).toString('base64');
  const script = '#!/bin/sh\n# Deploys\u202e the shop.\n./deploy --all\n';
  const markup = '<script>alert(1)</script>';
  const commit = await call(run, 'put-contents', { path: 'deploy.sh', content: encode(script) }, 'Add the script.');
  const file = { filename: '../page.html', contentType: 'text/html', base64: encode(markup) };
  const upload = await call(run, 'upload', { file }, 'Attach the report.');
  const { page } = await signIn();
  const card = await openCard(page, commit.id);
  assert.equal(await card.locator('.contents pre').textContent(), script.replace('\u202e', '\\u202e'));
  await (await openCard(page, upload.id)).getByText(markup).waitFor();
  await look(page, 'decoded');
  await tabTo(page.getByRole('link', { name: 'Download file' }));
  const [saved] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Enter')]);
  assert.equal(saved.suggestedFilename(), 'page.html.txt');
  assert.equal(await readFile(await saved.path(), 'utf8'), markup);

  await card.locator('[name="input.content"]').fill(encode('./deploy --one'));
  await page.keyboard.press('Enter');
  await card.locator('.contents').getByText('./deploy --one').waitFor();
});
