// Keeps what a person has typed into a call's card, so that no link, reload or Back loses it.
// The server keeps what was submitted. This keeps each control that was touched, and lays it over that.
// A draft may hold a password, so it lasts only as long as its tab.
const PREFIX = `draft ${new URL(document.baseURI).pathname} `;

const controlsOf = (card) => card.querySelectorAll('textarea, select, input:not([type=hidden])');
const propertyOf = (control) => (control.type === 'checkbox' ? 'checked' : 'value');
const draftOf = (card) => new Map(JSON.parse(sessionStorage.getItem(PREFIX + card.dataset.id)));

// Reports whether there was room to keep the control's value.
export function save(card, control) {
  const draft = draftOf(card).set(control.name, control[propertyOf(control)]);
  try {
    sessionStorage.setItem(PREFIX + card.dataset.id, JSON.stringify([...draft]));
    return true;
  } catch {
    forget(card.dataset.id); // An older value must not come back in place of this one.
    return false;
  }
}

// Puts the saved values into a card, and returns the controls that it changed.
export function restore(card) {
  const draft = draftOf(card);
  const changed = [...controlsOf(card)].filter((control) => {
    return draft.has(control.name) && draft.get(control.name) !== control[propertyOf(control)];
  });
  for (const control of changed) control[propertyOf(control)] = draft.get(control.name);
  return changed;
}

export function forget(id) {
  sessionStorage.removeItem(PREFIX + id);
}

export function forgetAll() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
}
