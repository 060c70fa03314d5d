// Connects a Gitea account in Chromium, or takes its grant back in Gitea's own settings:
// node gitea-oauth.mjs CHROMIUM GITEA USER PASSWORD connect SIGN-IN-LINK [FOLDER FOR SCREENSHOTS]
// node gitea-oauth.mjs CHROMIUM GITEA USER PASSWORD revoke
import { chromium } from 'playwright-core';

const [executablePath, gitea, user, password, action, link, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const page = await browser.newPage({ viewport: { width: 1040, height: 720 } });
page.setDefaultTimeout(60000);
const press = (name) => page.getByRole('button', { name, exact: true }).click();
const shows = (text) => page.getByText(text).first().waitFor();
const look = (name) => shots && page.screenshot({ path: `${shots}/${name}.png` });

async function signInAtGitea() {
  await page.fill('#user_name', user);
  await page.fill('#password', password);
  await press('Sign In');
}

try {
  if (action === 'connect') {
    await page.goto(link);
    await press('Sign in');
    await page.getByRole('link', { name: 'Integrations' }).click();
    await press('Connect team account');
    await signInAtGitea();
    await press('Cancel');
    await shows('Access was not granted');
    await look('denied');
    await press('Try again');
    await press('Authorize Application');
    await shows('Disconnect');
    await look('gitea-connected');
  } else {
    await page.goto(`${gitea}/user/settings/applications`);
    await signInAtGitea();
    await press('Revoke');
    await page.locator('.modal:visible .ok').click();
    await shows('Access revoked successfully');
  }
} finally {
  await browser.close();
}
