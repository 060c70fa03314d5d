// Opens, closes and updates the rows of the inbox's list.
import * as drafts from './drafts.js';
import { restoreDrafts } from './editing.js';
import { fragment, hasFocusIn, keepingPlace, noteMove, problemIn, say } from './page.js';

export const allRows = () => [...document.querySelectorAll('.row')];
export const openerOf = (row) => row.querySelector('.opener');
export const cardOf = (row) => row.querySelector('.call');
export const isOpen = (row) => openerOf(row).ariaExpanded === 'true';

// Makes a row's link a button. Its box leaves the order of Tab, since the key x ticks it.
export function enliven(row) {
  Object.assign(openerOf(row), { role: 'button', ariaExpanded: String(cardOf(row) !== null) });
  row.querySelector('.pick input')?.setAttribute('tabindex', '-1');
}

export async function open(row) {
  const opener = openerOf(row);
  opener.ariaExpanded = 'true';
  if (!cardOf(row)) {
    const content = await fragment(`calls/${row.dataset.id}/card`);
    const card = content?.querySelector('.call');
    if (!isOpen(row) || cardOf(row)) return;
    if (!card) {
      opener.ariaExpanded = 'false';
      say(document.getElementById('trouble'), problemIn(content) ?? 'The server did not answer.');
      return;
    }
    keepingPlace(row, () => row.append(card));
    restoreDrafts();
  }
  if (hasFocusIn(row)) row.scrollIntoView({ block: 'nearest' });
  noteMove();
}

// A card whose call is being decided is only hidden, since the answer may be an error to show in it.
export function close(row) {
  if (hasFocusIn(row)) openerOf(row).focus({ preventScroll: true });
  keepingPlace(row, () => {
    openerOf(row).ariaExpanded = 'false';
    row.querySelector('.call:not([aria-busy])')?.remove();
  });
}

// Adds a new row at the end, or changes a known one where it is. So none loses its place, its focus or its text.
export function showRow(latest) {
  const row = document.getElementById(latest.id);
  if (!row) {
    enliven(latest);
    document.getElementById('rows').append(latest);
    if (cardOf(latest)) restoreDrafts();
    return;
  }
  row.dataset.state = latest.dataset.state;
  row.querySelector('.how').replaceWith(latest.querySelector('.how'));
  if (row.dataset.state === 'waiting') return;
  drafts.forget(row.dataset.id);
  const pick = row.querySelector('.pick');
  if (hasFocusIn(pick)) openerOf(row).focus({ preventScroll: true });
  pick.replaceChildren();
}

function toggle(row) {
  if (isOpen(row)) close(row);
  else open(row);
}

document.addEventListener('click', (event) => {
  const opener = event.target.closest('.opener');
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!opener || wantsNewTab) return;
  event.preventDefault();
  if (event.detail <= 1) toggle(opener.closest('.row'));
});
