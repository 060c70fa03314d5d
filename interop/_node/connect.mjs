// Connects accounts in Chromium: node connect.mjs CHROMIUM SPOTLIGHT SIGN-IN-LINK [FOLDER FOR SCREENSHOTS]
// The team connects acme on its row, and a person connects mine on its page and then with the command.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const [executablePath, spotlight, link, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const context = await browser.newContext({ viewport: { width: 1040, height: 720 } });
context.setDefaultTimeout(15000);
const page = await context.newPage();
const problems = [];
page.on('console', (message) => message.text().includes('status of 4') || problems.push(message.text()));
page.on('pageerror', (error) => problems.push(error.message));
const press = (name) => page.getByRole('button', { name, exact: true }).click();
const shows = (text) => page.getByText(text).first().waitFor();
const look = (name) => shots && page.screenshot({ path: `${shots}/${name}.png` });
let callback;
page.on('request', (request) => new URL(request.url()).pathname === '/oauth/callback' && (callback = request.url()));

await page.goto(link);
await press('Sign in');
await page.getByRole('link', { name: 'Integrations' }).click();
await look('connect-row');
await press('Connect team account');
await shows('multi-greet');
assert.match(page.url(), /\/integrations\/acme$/);
await look('connected');
await page.setViewportSize({ width: 360, height: 720 });
for (const tab of await page.getByRole('navigation', { name: 'Pages' }).getByRole('link').all()) {
  const { x, width, height } = await tab.boundingBox();
  assert.ok(x + width <= 360 && height < 50, `${await tab.innerText()} does not fit a phone`);
}
await page.setViewportSize({ width: 1040, height: 720 });

await page.goto(callback);
await shows('this sign-in has been used');

await page.goto(new URL('/integrations/mine', link).href);
await shows('The tools are listed once an account is connected.');
await look('connect-own');
await press('Connect your account');
await shows('multi-greet');
await press('Disconnect');
// The SDK's example server has no endpoint for revoking, and the page must not pass that off as success.
await shows('Disconnected, but the old grant was not revoked');
assert.match(await page.getByRole('alert').innerText(), /no revocation endpoint is known/);
await page.getByRole('link', { name: 'Continue' }).click();
await shows('not connected');
assert.deepEqual(problems, []);

const command = spawn(spotlight, ['connect', 'mine', '--no-browser'], { stdio: ['ignore', 'inherit', 'pipe'] });
const closed = once(command, 'close');
for await (const line of createInterface(command.stderr)) {
  if (line.startsWith('http://localhost:')) await page.goto(line);
  else console.error(line);
}
await shows('Connected. You can close this tab.');
assert.equal((await closed)[0], 0);
await browser.close();
