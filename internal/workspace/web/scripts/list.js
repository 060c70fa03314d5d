// Filters the inbox's list in place, and dismisses the selected calls.
import { restoreDrafts } from './editing.js';
import { fragment, hasFocusIn, noteMove, post, problemIn, requestNews, say } from './page.js';
import * as rows from './rows.js';

const TYPING_MS = 200;
const byId = (id) => document.getElementById(id);
const boxes = () => [...document.querySelectorAll('.pick input')];

export function showSelection() {
  const selected = boxes().filter((box) => box.checked).length;
  byId('many').querySelector('button').textContent = `Dismiss ${selected} selected`;
  byId('select-all').textContent = selected > 0 ? 'Select none' : 'Select all';
}

export function enlivenList() {
  rows.allRows().forEach(rows.enliven);
  showSelection();
}

export function selectAll(checked) {
  for (const box of boxes()) box.checked = checked;
  showSelection();
}

let latestFilter = 0;

async function applyFilter(delay) {
  const turn = ++latestFilter;
  await new Promise((resolve) => setTimeout(resolve, delay));
  if (turn !== latestFilter) return;
  const query = new URLSearchParams([...new FormData(byId('filter'))].filter(([, value]) => value));
  const address = query.size > 0 ? `./?${query}` : './';
  const content = await fragment(address);
  if (turn !== latestFilter) return;
  const inbox = content?.getElementById('inbox');
  if (!inbox) {
    say(byId('trouble'), problemIn(content) ?? 'The server did not answer.');
    return;
  }
  // The selection goes with the old list, so that no call which is out of sight can be dismissed.
  const focusedRow = document.activeElement.closest('.row');
  byId('inbox').replaceWith(inbox);
  history.replaceState(null, '', address);
  enlivenList();
  restoreDrafts();
  noteMove();
  if (focusedRow) (inbox.querySelector(`#${focusedRow.id} .opener`) ?? inbox.querySelector('.opener'))?.focus();
}

async function dismissSelected(form) {
  if (form.ariaBusy) return;
  const last = boxes().findLast((box) => box.checked)?.closest('.row');
  form.ariaBusy = 'true';
  const content = await post(form.action, form);
  form.ariaBusy = null;
  const result = content?.getElementById('result');
  say(form.querySelector('.error'), result ? '' : problemIn(content) ?? 'The server did not answer.');
  if (!result) return;
  byId('result').textContent = result.textContent;
  if (hasFocusIn(form)) rows.openerOf(last).focus({ preventScroll: true });
  form.reset();
  selectAll(false);
  requestNews();
}

document.addEventListener('input', ({ target }) => {
  if (target.closest('#filter')) applyFilter(target.matches('select') ? 0 : TYPING_MS);
  if (target.matches('.pick input')) showSelection();
});

document.addEventListener('submit', (event) => {
  if (!event.target.matches('#filter, #many')) return;
  event.preventDefault();
  if (event.target.matches('#filter')) applyFilter(0);
  else dismissSelected(event.target);
});

document.addEventListener('click', (event) => {
  if (!event.target.matches('#select-all')) return;
  event.preventDefault();
  selectAll(!boxes().some((box) => box.checked));
});
