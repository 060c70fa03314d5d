'use strict';
const byId = (id) => document.getElementById(id);
const [filter, order, list] = ['filter', 'order', 'tools'].map(byId);
const controls = document.querySelector('search');
const written = (n) => n.toLocaleString('en-US');
const rows = Array.from(list.children, (element) => ({ element, tokens: Number(element.dataset.tokens) }));

function textOf(row) {
  row.text ??= Array.from(row.element.querySelectorAll('.title, .route, .reason, .description, .tags'), (part) => part.textContent)
    .join(' ').toLowerCase();
  return row.text;
}

// A tool's name is made of its operationId's words, so getPetById and pets/get-by-id are found without their marks.
const lettersOf = (text) => text.normalize('NFD').toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function namesOf(row) {
  row.names ??= Array.from(row.element.querySelectorAll('.names'), (part) => lettersOf(part.textContent)).join(' ');
  return row.names;
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const letters = words.map(lettersOf);
  const has = (row, word, i) => textOf(row).includes(word) || (letters[i] && !word.startsWith('/') && namesOf(row).includes(letters[i]));
  const show = controls.querySelector('[name=show]:checked').value;
  let shown = 0;
  let tokens = 0;
  for (const row of rows) {
    const kept = row.element.classList.contains(show) && words.every((word, i) => has(row, word, i));
    if (row.element.hidden === kept) row.element.hidden = !kept;
    if (kept) {
      shown++;
      tokens += row.tokens;
    }
  }
  const all = `${written(rows.length)} ${rows.length === 1 ? 'tool' : 'tools'}`;
  let status = all;
  if (shown < rows.length) status = shown ? `${written(shown)} of ${all}, about ${written(tokens)} tokens` : 'No tool matches.';
  byId('status').textContent = status;
}

function applyOrder() {
  const sorted = order.value === 'size' ? rows.toSorted((a, b) => b.tokens - a.tokens) : rows;
  list.replaceChildren();
  for (const row of sorted) list.append(row.element);
}

// Lays JSON out without parsing it, which would round long numbers.
function indented(json) {
  let depth = 0;
  const line = () => '\n' + '  '.repeat(depth);
  return json.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]/g, (token) => {
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') return depth--, line() + token;
    else if (token === ':') return ': ';
    else if (token !== ',') return token;
    return token + line();
  });
}

function move(from, down) {
  const step = (element) => (down ? element.nextElementSibling : element.previousElementSibling);
  let next = from === filter ? list.firstElementChild : step(from.parentElement);
  while (next?.hidden) next = step(next);
  if (next) next.firstElementChild.focus();
  else if (!down) filter.focus();
}

function openLinked() {
  const tool = byId(location.hash.slice(1));
  if (tool?.classList.contains('tool')) tool.open = true;
}

controls.addEventListener('input', (event) => (event.target === order ? applyOrder() : applyFilter()));

list.addEventListener('toggle', ({ target }) => {
  if (!target.matches('.schema:not(.indented)')) return;
  target.classList.add('indented');
  target.lastElementChild.textContent = indented(target.lastElementChild.textContent);
}, true);

document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const onRow = target.matches('.tool > summary');
  if (key === '/' && target !== filter) {
    filter.focus();
    filter.select();
  } else if (key === 'Escape') {
    filter.value = '';
    applyFilter();
  } else if ((key === 'ArrowDown' && (onRow || target === filter)) || (key === 'ArrowUp' && onRow)) {
    move(target, key === 'ArrowDown');
  } else {
    return;
  }
  event.preventDefault();
});

addEventListener('hashchange', openLinked);
// A browser restores the controls on reload.
addEventListener('pageshow', () => {
  applyFilter();
  if (order.value !== 'name') applyOrder();
});
controls.hidden = byId('keys').hidden = false;
openLinked();
