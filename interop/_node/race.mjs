// Two people decide the same calls, each through a server of their own.
import assert from 'node:assert/strict';
import { api, button, check, look, origins, signIn } from './browser.mjs';
import { cardOf, fillInbox, openCard, rowOf, sent, stall } from './shop.mjs';

check('of two who approve at once, one sends the call, and both pages follow it to its end', async () => {
  await api('PUT', '/people/ann', { name: 'ann', scopes: ['approve'] });
  const [id] = await fillInbox(2);
  const { page: owners } = await signIn({ origin: origins[0] });
  const { page: anns } = await signIn({ person: 'ann', origin: origins[1] });
  const pages = { owner: owners, ann: anns };
  const both = (act) => Promise.all(Object.values(pages).map(act));

  // Neither request leaves until both have been made, so no poll can settle the race.
  const presses = [];
  await both((page) => page.route(/approve$/, (route) => {
    if (presses.push(route) === 2) presses.forEach((press) => press.continue());
  }));
  const answer = stall();
  await both((page) => openCard(page, id));
  await both((page) => button(page, 'Approve').press('Enter'));
  const loser = await Promise.any(Object.values(pages).map(async (page) => {
    await page.getByText('you changed nothing').waitFor();
    return page;
  }));
  const { decidedBy } = await api('GET', `/calls/${id}`);
  assert.notEqual(pages[decidedBy], loser);
  await both((page) => cardOf(page, id).locator('.state', { hasText: 'sending' }).waitFor());

  answer();
  await cardOf(loser, id).getByText(`Approved by ${decidedBy}. The API answered 200.`).waitFor();
  await loser.getByText('you changed nothing').waitFor();
  await both((page) => rowOf(page, id).and(page.locator('[data-state=done]')).waitFor());
  await look(loser, 'race');
  assert.equal(sent.length, 1);
});
