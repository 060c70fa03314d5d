// Signing in, and what each kind of person is then offered.
import assert from 'node:assert/strict';
import { api, button, check, look, newPage, origins, signIn, signInLink, tabTo } from './browser.mjs';
import { cardOf, fillInbox, holdRefund, startRun } from './shop.mjs';

check('a person signs in and out by keyboard', async () => {
  const page = await newPage();
  await page.goto(await signInLink());
  await look(page, 'sign-in');
  await signIn({ page });
  const [session] = (await page.context().cookies()).filter((cookie) => cookie.name === 'spotlight');
  assert.ok(session.secure && session.httpOnly);
  await tabTo(button(page, 'Sign out'));
  await page.keyboard.press('Enter');
  await page.getByText('You are signed out').waitFor();
  await look(page, 'signed-out');
  await page.getByText(`spotlight serve link --url ${origins[0]}`).waitFor();
});

for (const scripts of [true, false]) {
  check(`a double click on a slow line signs in, ${scripts ? 'with' : 'without'} scripts`, async () => {
    const page = await newPage({ scripts });
    await page.goto(await signInLink());
    const form = await page.locator('form').evaluate((element) => Object.fromEntries(new FormData(element)));
    // The first click spends the link, and the second makes the browser drop its answer.
    const first = await fetch(`${origins[0]}/sign-in`, { method: 'POST', body: new URLSearchParams(form), redirect: 'manual' });
    assert.equal(first.status, 303);
    await button(page, 'Sign in').click();
    await button(page, 'Sign out').waitFor();
  });
}

check('the link to a call leads to it after signing in', async () => {
  const [id] = await fillInbox(2);
  const page = await newPage();
  await page.goto(`${origins[0]}/calls/${id}`);
  await page.getByText('You are signed out').waitFor();
  await page.goto(await signInLink());
  await button(page, 'Sign in').click();
  await cardOf(page, id).waitFor();
});

check('a person is offered only what their scopes allow', async () => {
  await api('PUT', '/people/reader', { name: 'reader', scopes: ['read'] });
  const { page } = await signIn({ person: 'reader' });
  await page.getByRole('heading', { name: 'Integrations' }).waitFor();
  assert.deepEqual(await page.locator('nav a').allTextContents(), ['Integrations', 'Changes']);
  await look(page, 'reader');

  await api('PUT', '/people/caller', { name: 'caller', scopes: ['call'] });
  const { page: theirs } = await signIn({ person: 'caller' });
  const session = (await theirs.context().cookies()).find((cookie) => cookie.name === 'spotlight');
  await cardOf(theirs, await holdRefund(await startRun(session.value))).getByText('It waits for someone').waitFor();
  assert.equal(await theirs.locator('#inbox :is(button, input, textarea):visible').count(), 0);
  await look(theirs, 'caller');
});
