// The inbox's keys. No letter decides a call, so text that misses its field sends nothing.
import { selectAll } from './list.js';
import { hasSettled } from './page.js';
import * as rows from './rows.js';

// Moves the focus to a neighbouring row or, from outside the list, to the first that is on the screen.
function move(row, step) {
  const all = rows.allRows();
  const next = row ? all[all.indexOf(row) + step] : all.find((other) => other.getBoundingClientRect().top >= 0);
  if (next) rows.openerOf(next).focus();
}

function askWhyNot(row) {
  const box = row?.querySelector('.pick input');
  const hasSelection = document.querySelector('.pick :checked') !== null;
  const isOpen = row && rows.isOpen(row);
  if (!isOpen && !hasSelection) box?.click();
  const form = isOpen ? row.querySelector('footer form') : document.getElementById('many');
  form?.elements.reason.focus();
}

function leave(row, target) {
  if (row && rows.isOpen(row)) {
    rows.close(row);
    row.scrollIntoView({ block: 'nearest' });
  } else {
    if (target.closest('#many')) move(null);
    selectAll(false);
  }
}

// Presses the main button of the form that has the focus. Anywhere else in an open card, that is Approve.
function pressMain(row, target) {
  const card = row ? rows.isOpen(row) && rows.cardOf(row) : document.querySelector('main > .call');
  if (!card || target.closest('a:not(.opener)')) return false; // On a link, these keys open a new tab.
  const button = target.closest('footer form')?.querySelector('button') ?? card.querySelector('.primary');
  if (hasSettled()) button?.click();
  return true;
}

// Returns what a key does in the list, if anything.
function actionFor({ key, target }, row) {
  if (key === 'Escape' && !target.closest('#filter')) return () => leave(row, target);
  if (key === 'ArrowDown' && target.matches('#filter input')) return () => move(null);
  if (target.matches('textarea, select, input:not([type=checkbox])')) return undefined;
  const anywhere = {
    j: () => move(row, 1),
    k: () => move(row, -1),
    x: () => row?.querySelector('.pick input')?.click(),
    d: () => askWhyNot(row),
    '/': () => document.querySelector('#filter input').select(),
  };
  // Inside a card, these scroll.
  const onRow = { ArrowDown: anywhere.j, ArrowUp: anywhere.k, ' ': () => target.click() };
  return anywhere[key] ?? (target.matches('.opener') ? onRow[key] : undefined);
}

document.addEventListener('keydown', (event) => {
  if (event.isComposing || event.altKey) return;
  const row = event.target.closest('.row');
  if (event.ctrlKey || event.metaKey) {
    if (event.key === 'Enter' && !event.repeat && pressMain(row, event.target)) event.preventDefault();
    return;
  }
  const action = document.getElementById('inbox') && actionFor(event, row);
  if (!action) return;
  event.preventDefault();
  action();
});
