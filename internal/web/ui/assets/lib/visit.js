// Draws the page that is open, and keeps it current.
// A page exports render(params, memory). It may export the role that it needs, and
// every, the milliseconds between its draws.

import { abandonReads } from './api.js';
import { h, show } from './dom.js';
import { stackWideTables } from './fit.js';
import { rearrange } from './gestures.js';
import { notice } from './parts.js';
import { t } from './text.js';

const usualInterval = 3000;
// A draw that has taken this long marks the page as out of date.
const lateAfter = 5000;

export const content = h('div', { class: 'page' });

// visit is the page being shown: what it remembers, and how many draws have begun.
let visit;

function report({ alert, body }, trouble) {
  show(alert, trouble && notice('bad', trouble));
  body.classList.toggle('stale', Boolean(trouble));
}

// A visit's first draw puts the URL's values in the filters, whatever was typed before.
function present({ body }, parts) {
  show(body, parts);
  if (body.ariaBusy) body.querySelectorAll('.filters').forEach((each) => each.reset());
  body.ariaBusy = null;
  stackWideTables();
}

// draw keeps what is shown when a call fails, and drops an answer that a later one has overtaken.
export async function draw() {
  const mine = visit;
  const turn = ++mine.begun;
  const ifLatest = (change) => mine === visit && turn === mine.begun && change();
  const late = setTimeout(ifLatest, lateAfter, () => rearrange(() => report(mine, t('late'))));
  try {
    const parts = await mine.page.render(mine.params, mine.memory);
    ifLatest(() => rearrange(() => {
      report(mine, null);
      present(mine, parts);
    }));
  } catch (error) {
    ifLatest(() => rearrange(() => report(mine, error.message)));
  }
  clearTimeout(late);
  setTimeout(ifLatest, mine.page.every ?? usualInterval, () => document.hidden || draw());
}

function blankPage(name) {
  const [alert, body] = [h('div', { role: 'alert' }), h('div', { class: 'page', id: name })];
  content.replaceChildren(h('h1', {}, t(`page.${name}`)), alert, body);
  return { alert, body };
}

// A new query on the same page keeps what is shown, and the focus, until its answer comes.
export function begin(name, page, params) {
  const { alert, body } = visit?.page === page ? visit : blankPage(name);
  visit = { page, params, alert, body, memory: {}, begun: 0 };
  body.ariaBusy = 'true';
  abandonReads();
  if (!document.activeElement.closest('form, [data-stay]')) scrollTo(0, 0);
  draw();
}

// forget makes the next visit keep nothing of this one, its open question included.
export function forget() {
  visit = null;
  document.querySelector('dialog')?.close();
}
