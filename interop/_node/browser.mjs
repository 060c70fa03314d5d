// What the tests of the workspace's pages share. browser_test.go starts the servers, and runs a script that imports this.
// CHECKS=PATTERN runs only the checks that match, and go test's flag -screenshots keeps what look() sees.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';

const { CHROMIUM, ORIGINS, SCREENSHOTS, SPOTLIGHT, SPOTLIGHT_TOKEN: owner } = process.env;

// Each server of the workspace. Most tests have one.
export const origins = ORIGINS.split(' ');
export const PHONE = { width: 390, height: 844 };
export const DESK = { width: 1040, height: 720 };

const browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
after(() => browser.close());

export function request(method, path, body, token = owner) {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  return fetch(`${origins[0]}/v1${path}`, { method, headers, body: JSON.stringify(body) });
}

// Makes a request of the workspace's API that must succeed, and returns its answer.
export async function api(method, path, body, token) {
  const response = await request(method, path, body, token);
  assert.ok(response.ok, await response.clone().text());
  return response.json();
}

// Runs the command as the owner.
export function spotlight(...args) {
  return new Promise((resolve) => {
    execFile(SPOTLIGHT, args, { timeout: 40000 }, (error, stdout, stderr) => {
      resolve({ status: error ? error.code : 0, stdout, stderr });
    });
  });
}

// Serves HTTP on loopback, and returns its origin.
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  server.on('connection', (socket) => socket.unref()).unref();
  return `http://127.0.0.1:${server.address().port}`;
}

// Adds an integration with these OpenAPI paths, whose API is the handler.
export async function applyPaths(integration, paths, handler, tools) {
  const openapi = { baseUrl: await listen(handler), document: { openapi: '3.1.0', paths }, tools };
  return api('POST', '/integrations', { hosts: ['127.0.0.1'], definition: { integration, openapi } });
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });

const contexts = [];
const problems = [];

// Declares a test. It fails if a page logs an error or opens a dialog, and its browsers close when it ends.
export function check(name, run) {
  return test(name, async () => {
    try {
      await run();
      assert.deepEqual(problems, []);
    } finally {
      problems.length = 0;
      await Promise.all(contexts.splice(0).map((context) => context.close()));
    }
  });
}

// Returns a page of a new browser, in which no one is signed in. One that is shared outlasts its check.
export async function newPage({ scripts = true, viewport = PHONE, shared = false } = {}) {
  const context = await browser.newContext({ javaScriptEnabled: scripts, viewport, ignoreHTTPSErrors: true });
  if (!shared) contexts.push(context);
  context.setDefaultTimeout(20000);
  context.on('weberror', (thrown) => problems.push(thrown.error().message));
  context.on('console', (message) => {
    // Chromium logs each refusal by the server, and tests ask for those.
    if (!/status of 4|ERR_FAILED/.test(message.text())) problems.push(message.text());
  });
  context.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  return context.newPage();
}

export async function signInLink(person = 'owner', origin = origins[0]) {
  const link = await api('POST', `/people/${person}/links`);
  return `${origin}/sign-in?code=${link.value}`;
}

// Returns a page on which a person has just signed in, and its session's address, which ends in a slash.
export async function signIn({ person, origin, page, ...options } = {}) {
  page ??= await newPage(options);
  await page.goto(await signInLink(person, origin));
  await button(page, 'Sign in').press('Enter');
  await button(page, 'Sign out').waitFor();
  return { page, home: await page.locator('base').evaluate((base) => base.href) };
}

export const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);

// Presses Tab until the target has the focus, and returns how many presses that took.
export async function tabTo(target, most = 80) {
  for (let presses = 0; presses <= most; presses++) {
    if (await hasFocus(target)) return presses;
    await target.page().keyboard.press('Tab');
  }
  assert.fail(`${most} Tabs did not reach ${target}`);
}

// Checks that a page fits a phone and a desk, and has a dark form.
export async function look(page, name, { fullPage = true } = {}) {
  const viewport = page.viewportSize();
  const backgrounds = new Set();
  for (const [device, size] of Object.entries({ phone: PHONE, desk: DESK })) {
    await page.setViewportSize(size);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= size.width, `${name} is ${width} px wide on a ${device}`);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
      if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}-${device}-${colorScheme}.png`, fullPage });
    }
  }
  assert.equal(backgrounds.size, 2, `${name} has no dark form`);
  await page.setViewportSize(viewport);
}
