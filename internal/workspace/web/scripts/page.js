// Fetches parts of a page, and changes the page without moving what a person is looking at.

// Something that appeared or moved less than this long ago has not been seen yet.
export const SETTLE_MS = 500;
let movedAt = -Infinity;

export function noteMove() {
  movedAt = performance.now();
}

export const hasSettled = () => performance.now() - movedAt >= SETTLE_MS;
export const hasFocusIn = (element) => element.contains(document.activeElement);
export const problemIn = (content) => content?.querySelector('[data-problem]')?.textContent;

const AGE_UNITS = [['day', 86400e3], ['hour', 3600e3], ['minute', 60e3]];
const relative = new Intl.RelativeTimeFormat([], { style: 'narrow' });
const absolute = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'short' });

function age(date) {
  const passed = Date.now() - date;
  const [unit, size] = AGE_UNITS.find(([, length]) => passed >= length) ?? [];
  return unit ? relative.format(-Math.floor(passed / size), unit) : 'now';
}

export function localise(root) {
  for (const time of root.querySelectorAll('time')) {
    const date = new Date(time.dateTime);
    const text = time.matches('.age') ? age(date) : absolute.format(date);
    if (time.textContent !== text) time.textContent = text;
  }
}

// Returns a part of a page, or null if the server does not answer.
export async function fragment(url, options) {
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

export function post(url, form, submitter) {
  return fragment(url, { method: 'POST', body: new URLSearchParams(new FormData(form, submitter)) });
}

export function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

// Puts the latest in place of what is shown, and reports whether they differed.
export function update(shown, latest) {
  const differs = !shown.isEqualNode(latest);
  if (differs) shown.replaceWith(latest);
  return differs;
}

// Makes a change to an element's height. If the person has gone on to something below it, that stays where it is.
export function keepingPlace(element, change) {
  const { top, bottom } = element.getBoundingClientRect();
  const focusTop = document.activeElement.getBoundingClientRect().top;
  const worksBelow = focusTop >= bottom && focusTop < innerHeight;
  change();
  if (top < 0 || worksBelow) scrollBy(0, element.getBoundingClientRect().bottom - Math.min(bottom, innerHeight));
  noteMove();
}

// Asks for the page to be brought up to date now.
export function requestNews() {
  document.dispatchEvent(new Event('newswanted'));
}
