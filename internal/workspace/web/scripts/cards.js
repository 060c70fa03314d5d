// Decides calls in place, and keeps their cards true to what has become of them.
import * as drafts from './drafts.js';
import * as rows from './rows.js';
import {
  SETTLE_MS, fragment, hasFocusIn, hasSettled, keepingPlace, noteMove, post, problemIn, requestNews, say, update,
} from './page.js';

// The latest press on each card. The answer to an earlier one is of no use.
const latestPress = new WeakMap();

document.addEventListener('submit', async (event) => {
  const card = event.target.closest('.call');
  if (!card) return;
  event.preventDefault();
  if (card.ariaBusy || card.dataset.state !== 'waiting') return;
  const url = event.submitter?.getAttribute('formaction') ?? event.target.action;
  const action = url.split('/').at(-1);
  const badge = card.querySelector('.state');
  const scrolledTo = scrollY;
  latestPress.set(card, event);
  // A preview changes nothing, so a decision need not wait for it.
  if (action !== 'preview') card.ariaBusy = 'true';
  if (action === 'approve') badge.textContent = 'sending';

  const content = await post(url, event.target, event.submitter);
  if (latestPress.get(card) !== event || card.dataset.state !== 'waiting') return;
  card.ariaBusy = null;
  badge.textContent = 'waiting';
  const row = card.closest('.row');
  const fresh = content?.querySelector('.call');
  const stayed = hasFocusIn(card) && scrollY === scrolledTo;
  const wentWell = fresh?.matches('[data-state=done], [data-state=dismissed]') && !errorIn(fresh);
  if (row && wentWell) {
    rows.close(row);
    if (stayed) row.scrollIntoView({ block: 'nearest' });
  } else {
    if (row) rows.openerOf(row).ariaExpanded = 'true';
    showAnswer(card, fresh, { action, stayed, problem: problemIn(content), leadsTo: event.submitter?.dataset.leadsTo });
  }
  if (action !== 'preview') requestNews();
});

const errorIn = (card) => card.querySelector('.error').textContent;

// Shows the answer to a press in its card. Only a person who has stayed at the card is scrolled to the answer.
function showAnswer(card, fresh, { action, stayed, problem, leadsTo }) {
  if (!fresh) {
    say(card.querySelector('.error'), problem ?? 'The server did not answer, so the call may or may not still wait.');
  } else if (fresh.dataset.state !== 'waiting' || action === 'undo' || !fresh.querySelector('.primary')) {
    replace(card, fresh);
    if (stayed) fresh.querySelector('.outcome')?.scrollIntoView({ block: 'nearest' });
  } else if (leadsTo) {
    location.assign(leadsTo);
  } else {
    say(card.querySelector('.error'), errorIn(fresh));
    showNotices(card, fresh);
    if (action !== 'dismiss' && card.querySelector('.halves')) showPreview(card, fresh);
    if (stayed) card.querySelector('[aria-invalid]')?.focus();
  }
}

function replace(card, fresh) {
  const hadFocus = hasFocusIn(card);
  drafts.forget(card.dataset.id);
  keepingPlace(card.parentElement, () => card.replaceWith(fresh));
  if (hadFocus) (fresh.querySelector('.outcome') ?? fresh).focus({ preventScroll: true });
}

// Shows what the server made of a person's changes. The fields stay, since the person may have typed on.
function showPreview(card, fresh) {
  const form = card.querySelector('.halves');
  const theirs = fresh.querySelector('.halves');
  const values = (of) => new URLSearchParams([...new FormData(of)].filter(([name]) => name !== 'repeats')).toString();
  form.classList.toggle('stale', theirs.matches('.stale') || values(form) !== values(theirs));
  for (const part of ['.request', '.halves > section + section h3', '.contents']) {
    update(card.querySelector(part), fresh.querySelector(part));
  }
  for (const wrong of form.querySelectorAll('.wrong')) wrong.remove();
  for (const control of form.querySelectorAll('textarea, select')) {
    const wrong = theirs.elements[control.name]?.parentElement.querySelector('.wrong');
    control.ariaInvalid = wrong ? 'true' : null;
    if (wrong) control.after(wrong);
    if (wrong) control.closest('details')?.setAttribute('open', '');
  }
}

// Brings a card's notices up to date with those in fresh.
function showNotices(card, fresh) {
  for (const part of ['.why', '.repeat']) {
    if (update(card.querySelector(part), fresh.querySelector(part))) noteMove();
  }
  // The server sends a repeat only if the form says that the person was warned, which takes a moment.
  const warned = card.querySelector('[name=repeats]');
  const { repeats } = card.querySelector('.repeat').dataset;
  if (warned && warned.value !== repeats) setTimeout(() => { warned.value = repeats; }, SETTLE_MS);
}

// Brings a card up to date with the server's news of its call.
export async function showNews(news) {
  const card = document.getElementById(`call-${news.dataset.news}`);
  const { state } = news.dataset;
  if (!card || card.ariaBusy || hasEnded(card)) return;
  if (state === card.dataset.state) {
    if (state === 'waiting') showNotices(card, news);
  } else if (state !== 'waiting') {
    if (card.querySelector('footer')) grey(card, news);
    // A greyed card in the list keeps its height, so that the rows below it stay where they are.
    if (!card.matches('.row .greyed')) await reload(card);
  }
}

export const hasEnded = (element) => !['waiting', 'sending'].includes(element.dataset.state);

// Says who has decided a call, in place of its buttons.
function grey(card, news) {
  const hadFocus = hasFocusIn(card);
  const footer = card.querySelector('footer');
  const outcome = news.querySelector('.outcome');
  card.dataset.state = news.dataset.state;
  card.classList.add('greyed');
  card.querySelector('.state').replaceWith(news.querySelector('.state'));
  footer.style.minHeight = `${footer.getBoundingClientRect().height}px`;
  footer.replaceChildren(outcome);
  for (const text of card.querySelectorAll('textarea')) text.readOnly = true;
  for (const control of card.querySelectorAll('button, select, input')) control.disabled = true;
  const keepsFocus = hasFocusIn(card) && !document.activeElement.disabled;
  if (hadFocus && !keepsFocus) outcome.focus({ preventScroll: true });
  drafts.forget(card.dataset.id);
}

async function reload(card) {
  const content = await fragment(`calls/${card.dataset.id}${card.closest('.row') ? '/card' : ''}`);
  const fresh = content?.querySelector('.call');
  if (!fresh || !card.isConnected) return;
  // The loser of a race must still be able to read that they changed nothing.
  if (!card.matches('.greyed')) say(fresh.querySelector('.error'), errorIn(card));
  replace(card, fresh);
}

// When a card folds or grows, another's button slides under the pointer. A click must not press that one.
document.addEventListener('click', (event) => {
  const hasty = event.detail > 1 || (event.detail === 1 && !hasSettled());
  if (hasty && event.target.closest('.call footer button')) event.preventDefault();
});
