// Keeps the inbox up to date, and decides calls in place. Every page works without it.
import * as drafts from './drafts.js';

const POLL_MS = 1500;
// Something that appeared or moved less than this long ago has not been seen yet.
const SETTLE_MS = 500;
const cards = document.getElementById('cards');
let movedAt = -Infinity;

const waitingCards = () => [...document.querySelectorAll('.call[data-state=waiting]')];
const problemIn = (content) => content?.querySelector('[data-problem]')?.textContent;

function localise(root) {
  for (const time of root.querySelectorAll('time')) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  }
}

// Returns a part of a page, or null if the server does not answer.
async function fragment(url, options) {
  const template = document.createElement('template');
  try {
    const response = await fetch(url, { ...options, headers: { 'Spotlight-Fragment': '1' } });
    template.innerHTML = await response.text();
  } catch {
    return null;
  }
  localise(template.content);
  return template.content;
}

function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

// Editing

function markChanged(control) {
  control.closest('.halves')?.classList.add('stale', 'edited');
  const field = control.closest('.field');
  field?.classList.add('changed');
  const lines = field?.querySelector('.lines');
  if (lines) lines.hidden = !field.querySelector('textarea').value.includes('\n');
}

function restoreDrafts() {
  for (const card of waitingCards()) {
    // The browser's own memory of a form is for people without scripts. It may be older than the draft.
    card.querySelector('.halves')?.setAttribute('autocomplete', 'off');
    for (const control of drafts.restore(card)) {
      markChanged(control);
      control.closest('details')?.setAttribute('open', '');
    }
  }
}

function keep(control) {
  const card = control.closest('.call');
  markChanged(control);
  if (!drafts.save(card, control)) {
    say(card.querySelector('.error'), 'This browser cannot keep your changes. Preview them before you leave the page.');
  }
}

// Ticks the box without which the server refuses a line break in a value of one line.
function keepLines(textarea, meant) {
  const box = textarea.closest('.field').querySelector('.lines input');
  if (!box || box.checked === meant) return;
  box.checked = meant;
  keep(box);
}

document.addEventListener('input', ({ target, inputType }) => {
  if (!target.closest('.call')) return;
  keep(target);
  if (!target.matches('textarea')) return;
  // Several pasted lines are meant. A break that only came along at the end of a value may not be.
  if (inputType !== 'insertLineBreak' && target.value.trim().includes('\n')) keepLines(target, true);
  if (!target.value.includes('\n')) keepLines(target, false);
});

document.addEventListener('keydown', (event) => {
  const { target } = event;
  if (event.key !== 'Enter' || event.isComposing || !target.matches('.field textarea')) return;
  if (event.shiftKey) {
    keepLines(target, true);
  } else if (!target.value.includes('\n')) {
    event.preventDefault();
    target.form.requestSubmit();
  }
});

// Deciding

document.addEventListener('submit', async (event) => {
  const card = event.target.closest('.call');
  if (!card) return;
  event.preventDefault();
  if (card.hasAttribute('aria-busy') || card.dataset.state !== 'waiting') return;
  card.setAttribute('aria-busy', 'true');
  const action = event.submitter?.getAttribute('formaction') ?? event.target.action;
  const body = new URLSearchParams(new FormData(event.target));
  const content = await fragment(action, { method: 'POST', body });
  const fresh = content?.querySelector('.call');
  card.removeAttribute('aria-busy');
  if (!fresh) {
    const problem = problemIn(content) ?? 'The server did not answer. Reload to see whether the call still waits.';
    say(card.querySelector('.error'), problem);
  } else if (fresh.dataset.state !== 'waiting' || action.endsWith('/undo')) {
    replace(card, fresh);
    await poll();
  } else if (event.submitter?.dataset.leadsTo) {
    location.assign(event.submitter.dataset.leadsTo);
  } else {
    refresh(card, fresh, action.endsWith('/dismiss'));
  }
});

function replace(card, fresh) {
  const hadFocus = card.contains(document.activeElement);
  drafts.forget(card.dataset.id);
  if (cards) fresh.querySelector('.record')?.removeAttribute('open');
  card.replaceWith(fresh);
  movedAt = performance.now();
  if (hadFocus) fresh.focus();
}

// Shows what the server made of a card that still waits. The fields stay, since the person may have typed on.
function refresh(card, fresh, onlyError) {
  say(card.querySelector('.error'), fresh.querySelector('.error').textContent);
  showNotices(card, fresh);
  const form = card.querySelector('.halves');
  if (onlyError || !form) return;
  const theirs = fresh.querySelector('.halves');
  const values = (of) => new URLSearchParams([...new FormData(of)].filter(([name]) => name !== 'repeats')).toString();
  form.classList.toggle('stale', theirs.matches('.stale') || values(form) !== values(theirs));
  for (const part of ['.request', 'section + section h3']) {
    form.querySelector(part).replaceWith(theirs.querySelector(part));
  }
  for (const wrong of form.querySelectorAll('.wrong')) wrong.remove();
  for (const control of form.querySelectorAll('textarea, select')) {
    const wrong = theirs.elements[control.name]?.parentElement.querySelector('.wrong');
    control.ariaInvalid = wrong ? 'true' : null;
    if (wrong) control.after(wrong);
  }
  const first = form.querySelector('[aria-invalid]');
  first?.closest('details')?.setAttribute('open', '');
  first?.focus();
}

// Brings a card's notices up to date with those in fresh.
function showNotices(card, fresh) {
  for (const part of ['.why', '.repeat']) {
    const shown = card.querySelector(part);
    const latest = fresh.querySelector(part);
    if (shown.isEqualNode(latest)) continue;
    shown.replaceWith(latest);
    movedAt = performance.now();
  }
  // The server sends a repeat only if the form says that the person was warned, which takes a moment.
  const warned = card.querySelector('[name=repeats]');
  const { repeats } = card.querySelector('.repeat').dataset;
  if (warned && warned.value !== repeats) setTimeout(() => { warned.value = repeats; }, SETTLE_MS);
}

// When a card folds or grows, another's button slides under the pointer. A click must not press that one.
document.addEventListener('click', (event) => {
  const hasty = event.detail > 1 || (event.detail === 1 && performance.now() - movedAt < SETTLE_MS);
  if (hasty && event.target.closest('.call footer button')) event.preventDefault();
});

// Polling

let latestPoll = 0;

async function poll() {
  const have = waitingCards().map((card) => card.dataset.id).join(' ');
  if (!cards && !have) return;
  const query = new URLSearchParams({ have, before: cards?.dataset.before ?? '' });
  const turn = ++latestPoll;
  const content = await fragment(`${cards ? 'arrivals' : 'standing'}?${query}`);
  if (turn !== latestPoll || !content && !cards) return;
  if (content) updateCards(content);
  if (cards) updateInbox(content);
}

function updateCards(content) {
  for (const news of content.querySelectorAll('[data-held], data')) {
    const card = document.getElementById(`call-${news.dataset.held ?? news.value}`);
    if (card?.dataset.state !== 'waiting' || card.hasAttribute('aria-busy')) continue;
    if (news.dataset.held) {
      showNotices(card, news);
      continue;
    }
    card.dataset.state = 'gone';
    Object.assign(card.querySelector('.state'), { className: 'state quiet', textContent: 'no longer waits' });
    drafts.forget(card.dataset.id);
  }
}

// Cards are only ever added at the end, or greyed where they are, so none loses its place or its text.
function updateInbox(content) {
  const count = content?.getElementById('count');
  const problem = count ? '' : problemIn(content) ?? 'The server does not answer. Trying again.';
  say(document.getElementById('trouble'), problem);
  if (!count) return;
  const isEmpty = count.dataset.count === '0';
  document.title = `${isEmpty ? '' : `(${count.dataset.count}) `}Inbox · Spotlight`;
  if (isEmpty && !cards.dataset.before) drafts.forgetAll();
  for (const id of ['count', 'earlier', 'later']) {
    const shown = document.getElementById(id);
    const latest = content.getElementById(id);
    if (!shown.isEqualNode(latest)) shown.replaceWith(latest);
  }
  const arrived = [...content.querySelectorAll('.call')].filter((card) => !document.getElementById(card.id));
  cards.append(...arrived);
  if (arrived.length > 0) restoreDrafts();
}

async function watch() {
  for (let tick = 1; ; tick++) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden || tick % 10 === 0) await poll();
  }
}

localise(document);
for (const card of document.querySelectorAll('.call:not([data-state=waiting])')) drafts.forget(card.dataset.id);
restoreDrafts();
// A draft can change in another tab, or while this page is kept for Back.
addEventListener('storage', restoreDrafts);
addEventListener('pageshow', restoreDrafts);
if (cards || waitingCards().length > 0) watch();
