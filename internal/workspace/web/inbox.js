// Keeps the inbox up to date, and decides calls in place. Every page works without it.
const POLL_MS = 1500;
const SETTLE_MS = 500;
const cards = document.getElementById('cards');
let movedAt = -Infinity;

function localise(root) {
  for (const time of root.querySelectorAll('time')) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  }
}

async function fragment(url, options) {
  const response = await fetch(url, { ...options, headers: { 'Spotlight-Fragment': '1' } });
  const template = document.createElement('template');
  template.innerHTML = await response.text();
  localise(template.content);
  return template.content;
}

function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

const problemIn = (content) => content?.querySelector('[data-problem]')?.textContent;

document.addEventListener('submit', async (event) => {
  const card = event.target.closest('.call');
  if (!card) return;
  event.preventDefault();
  if (card.hasAttribute('aria-busy') || card.dataset.state !== 'waiting') return;
  card.setAttribute('aria-busy', 'true');
  const action = event.submitter?.getAttribute('formaction') ?? event.target.action;
  const body = new URLSearchParams(new FormData(event.target));
  const content = await fragment(action, { method: 'POST', body }).catch(() => null);
  const fresh = content?.querySelector('.call');
  card.removeAttribute('aria-busy');
  if (!fresh) {
    say(card.querySelector('.error'), problemIn(content) ?? 'The server did not answer. Reload to see whether the call still waits.');
    return;
  }
  if (fresh.dataset.state === 'waiting') {
    refresh(card, fresh, action.endsWith('/dismiss'));
    return;
  }
  const hadFocus = card.contains(document.activeElement);
  if (cards) fresh.querySelector('.record').open = false;
  card.replaceWith(fresh);
  movedAt = performance.now();
  if (hadFocus) fresh.focus();
});

// Shows what the server made of a card that still waits. The fields stay, since the person may have typed on.
function refresh(card, fresh, onlyError) {
  say(card.querySelector('.error'), fresh.querySelector('.error').textContent);
  const form = card.querySelector('.halves');
  if (onlyError || !form) return;
  const theirs = fresh.querySelector('.halves');
  const values = (of) => new URLSearchParams(new FormData(of)).toString();
  form.classList.toggle('stale', theirs.matches('.stale') || values(form) !== values(theirs));
  for (const part of ['.request', 'section + section h3']) form.querySelector(part).replaceWith(theirs.querySelector(part));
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

// When a card folds, another's button slides under the pointer. A second click must not press it.
document.addEventListener('click', (event) => {
  const hasty = event.detail > 1 || (event.detail === 1 && performance.now() - movedAt < SETTLE_MS);
  if (hasty && event.target.closest('.call footer button')) event.preventDefault();
});

document.addEventListener('input', ({ target }) => {
  target.closest('.halves')?.classList.add('stale');
  target.closest('.field')?.classList.add('changed');
});

document.addEventListener('keydown', (event) => {
  const { target } = event;
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing || !target.matches('.field textarea[rows="1"]') || target.value.includes('\n')) return;
  event.preventDefault();
  target.form.requestSubmit();
});

// Cards are only ever added at the end, or greyed where they are, so nothing moves or loses its text.
async function poll() {
  const have = [...cards.querySelectorAll('[data-state=waiting]')].map((card) => card.dataset.id).join(' ');
  const content = await fragment(`arrivals?${new URLSearchParams({ have, before: cards.dataset.before })}`).catch(() => null);
  const count = content?.getElementById('count');
  say(document.getElementById('trouble'), count ? '' : problemIn(content) ?? 'The server does not answer. Trying again.');
  if (count) {
    document.title = `${count.dataset.count === '0' ? '' : `(${count.dataset.count}) `}Inbox · Spotlight`;
    for (const id of ['count', 'earlier', 'later']) {
      const [shown, latest] = [document.getElementById(id), content.getElementById(id)];
      if (!shown.isEqualNode(latest)) shown.replaceWith(latest);
    }
    for (const { value } of content.querySelectorAll('data')) {
      const card = document.getElementById(`call-${value}`);
      if (card?.dataset.state !== 'waiting' || card.hasAttribute('aria-busy')) continue;
      card.dataset.state = 'gone';
      Object.assign(card.querySelector('.state'), { className: 'state quiet', textContent: 'no longer waits' });
    }
    cards.append(...[...content.querySelectorAll('.call')].filter((card) => !document.getElementById(card.id)));
  }
}

async function watch() {
  for (let tick = 1; ; tick++) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden || tick % 10 === 0) await poll();
  }
}

localise(document);
if (cards) watch();
