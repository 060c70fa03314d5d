// Marks and keeps a person's changes to the fields of a card.
import * as drafts from './drafts.js';
import { say } from './page.js';

function markChanged(control) {
  control.closest('.halves')?.classList.add('stale', 'edited');
  const field = control.closest('.field');
  field?.classList.add('changed');
  const lines = field?.querySelector('.lines');
  if (lines) lines.hidden = !field.querySelector('textarea').value.includes('\n');
}

export function restoreDrafts() {
  for (const card of document.querySelectorAll('.call[data-state=waiting]')) {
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
  if (event.ctrlKey || event.metaKey || target.readOnly) return;
  if (event.shiftKey) {
    keepLines(target, true);
  } else if (!target.value.includes('\n')) {
    event.preventDefault();
    target.form.requestSubmit();
  }
});
