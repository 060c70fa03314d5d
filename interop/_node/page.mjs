// Drives review pages in Chromium: node page.mjs CHROMIUM GITHUB.html MARKUP.html [FOLDER FOR SCREENSHOTS]
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [executablePath, github, markup, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const problems = [];

async function open(file, options = {}, hash = '') {
  const page = await browser.newPage({ viewport: { width: 1180, height: 820 }, ...options });
  const url = pathToFileURL(file).href;
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('dialog', (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || problems.push(`fetched ${request.url()}`));
  await page.goto(url + hash);
  return page;
}
const shown = (page) => page.$$eval('.tool:not([hidden])', (tools) => tools.map((tool) => tool.id.slice('tool-'.length)));
const focused = (page) => page.evaluate(() => document.activeElement.closest('[id]').id);
const counted = async (page, id) => Number((await page.textContent(id)).replace(',', ''));
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const shoot = (page, name) => shots && page.screenshot({ path: `${shots}/${name}.png` });

try {
  const page = await open(github);
  const { keyboard } = page;
  assert.equal((await shown(page)).length, 1234);
  assert.equal((await counted(page, '#runs')) + (await counted(page, '#waits')), 1234);
  await shoot(page, 'light');

  // By keyboard alone: filter, move, open, choose those that wait, clear.
  await keyboard.press('/');
  await keyboard.type('MILESTONE issues-');
  const found = await shown(page);
  assert.ok(found.includes('issues-create-milestone') && found.length < 12, found.join());
  assert.match(await page.textContent('#status'), new RegExp(`^${found.length} of 1,234 tools, about [\\d,]+ tokens$`));
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter']) await keyboard.press(key);
  assert.equal(await focused(page), 'tool-issues-create-milestone');
  assert.match(await page.innerText('#tool-issues-create-milestone'), /~\d+ tokens.*Waits for a person: It changes data.*title\s+required/s);
  await shoot(page, 'open');
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await page.waitForSelector('.schema.indented');
  assert.ok(JSON.parse(await page.textContent('.schema.indented pre')).required.includes('title'));
  await keyboard.press('Escape');
  for (const key of ['/', 'Tab', 'ArrowRight', 'ArrowRight']) await keyboard.press(key);
  assert.equal((await shown(page)).length, await counted(page, '#waits'));

  await page.selectOption('#order', 'size');
  const sizes = await page.$$eval('.tool', (tools) => tools.map((tool) => Number(tool.dataset.tokens)));
  assert.deepEqual(sizes, sizes.toSorted((a, b) => b - a));
  await page.check('[value=tool]');
  for (const name of ['issues/create-milestone', 'github.issues-create-milestone', 'issuesCreateMilestone']) {
    await page.fill('#filter', name);
    assert.deepEqual(await shown(page), ['issues-create-milestone']);
  }
  assert.equal(await page.textContent('.notice.runs'), 'No write runs without asking.');
  await page.fill('#filter', 'no such tool as a giraffe');
  assert.equal(await page.textContent('#status'), 'No tool matches.');

  const dark = await open(github, { colorScheme: 'dark' }, '#tool-issues-lock');
  assert.notEqual(await background(dark), await background(page));
  assert.ok(await dark.isVisible('#tool-issues-lock table'));
  await shoot(dark, 'dark');

  const narrow = await open(github, { viewport: { width: 390, height: 1400 } });
  await narrow.fill('#filter', 'issues-lock');
  await narrow.click('#tool-issues-lock > summary');
  assert.equal(await narrow.evaluate(() => document.documentElement.scrollWidth), 390);
  await shoot(narrow, 'narrow');

  const marked = await open(markup, { colorScheme: 'dark', viewport: { width: 1180, height: 1100 } });
  await marked.click('#tool-add-note > summary');
  const text = await marked.innerText('body');
  assert.ok(text.includes('</script><script>alert(1)</script><img src=x onerror=alert(2)>'), text);
  assert.ok(text.includes('left\\u202eright'), text);
  assert.ok((await marked.title()).includes('</title><i>Notes'));
  assert.equal(await marked.locator('img, i').count(), 0);
  assert.equal(await marked.locator('script').count(), 1);
  assert.equal(await counted(marked, '#passed'), 1);
  await shoot(marked, 'markup');
  await marked.click('#tool-add-note .schema summary');
  assert.match(await marked.textContent('.schema.indented pre'), /"maximum": 9007199254740993/);
  await marked.check('[value=unattended]');
  assert.deepEqual(await shown(marked), ['add-note', 'delete-note']);

  for (const colorScheme of ['light', 'dark']) {
    const phone = await open(markup, { colorScheme, viewport: { width: 390, height: 1300 } });
    await phone.keyboard.press('/');
    await phone.keyboard.type('addNote');
    for (const key of ['ArrowDown', 'Enter']) await phone.keyboard.press(key);
    assert.match(await phone.innerText('.tool[open]'), /Runs without asking if id is at least 1 and id is at most 5000 and text is "<i>"\./);
    assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);
    await shoot(phone, `condition-${colorScheme}`);
  }

  const plain = await open(markup, { javaScriptEnabled: false });
  await plain.click('#tool-add-note > summary');
  assert.ok((await plain.isVisible('#tool-add-note table')) && !(await plain.isVisible('#filter')));

  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
