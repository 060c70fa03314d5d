// Signing in, and what each kind of person is then offered.
import assert from 'node:assert/strict';
import { button, check, look, newPage, signIn, signInLink, spotlight, tabTo } from './browser.mjs';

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
  assert.equal((await spotlight('inbox', 'list')).status, 0);
});
