// Keeps the inbox and a call's own page up to date. Every page works without it.
import { hasEnded, showNews } from './cards.js';
import * as drafts from './drafts.js';
import { restoreDrafts } from './editing.js';
import './keys.js';
import { enlivenList, showSelection } from './list.js';
import { fragment, hasFocusIn, localise, problemIn, say, update } from './page.js';
import { showRow } from './rows.js';

const POLL_MS = 1500;
const HIDDEN_POLL_MS = 15000;

const unended = (selector) => [...document.querySelectorAll(selector)].filter((element) => !hasEnded(element));
const idsOf = (elements) => elements.map((element) => element.dataset.id).join(' ');

let latestPoll = 0;

async function poll() {
  const inbox = document.getElementById('inbox');
  const query = new URLSearchParams(inbox?.dataset.query);
  query.set('have', idsOf(unended('.row')));
  query.set('open', idsOf(unended('.call')));
  if (!inbox && !query.get('open')) return;
  const turn = ++latestPoll;
  const content = await fragment(`${inbox ? 'arrivals' : 'standing'}?${query}`);
  if (turn !== latestPoll) return;
  if (inbox?.isConnected) updateInbox(content);
  content?.querySelectorAll('[data-news]').forEach(showNews);
}

function updateInbox(content) {
  const count = content?.getElementById('count');
  const problem = count ? '' : problemIn(content) ?? 'The server does not answer. Trying again.';
  say(document.getElementById('trouble'), problem);
  if (!count) return;
  document.title = `${count.dataset.title} · Spotlight`;
  if (count.dataset.count === '0') drafts.forgetAll();
  for (const latest of content.querySelectorAll('#count, #listed, #pages, [id^=by-]')) {
    const shown = document.getElementById(latest.id);
    // A menu's value differs while its filter is on its way.
    if (!hasFocusIn(shown) && shown.value === latest.value) update(shown, latest);
  }
  content.querySelectorAll('.row').forEach(showRow);
  showSelection();
  localise(document);
}

// A search through many calls is slow, so the pause grows with the time that a poll takes.
async function watch() {
  let polledAt = performance.now();
  for (let took = 0; ; ) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(POLL_MS, 5 * took), HIDDEN_POLL_MS)));
    if (document.hidden && performance.now() - polledAt < HIDDEN_POLL_MS) continue;
    polledAt = performance.now();
    await poll();
    took = performance.now() - polledAt;
  }
}

localise(document);
for (const card of document.querySelectorAll('.call:not([data-state=waiting])')) drafts.forget(card.dataset.id);
restoreDrafts();
// A draft can change in another tab, or while this page is kept for Back.
addEventListener('storage', restoreDrafts);
addEventListener('pageshow', restoreDrafts);
document.addEventListener('newswanted', poll);
document.addEventListener('visibilitychange', () => document.hidden || poll());
if (document.getElementById('inbox')) enlivenList();
if (document.querySelector('#inbox, .call')) watch();
