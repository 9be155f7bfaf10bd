// The shell: signing in, following the gateway's health and the token's role, and opening the page that the URL names.

import { form } from './lib/actions.js';
import { get, may, session } from './lib/api.js';
import { h, show } from './lib/dom.js';
import { refitOnResize } from './lib/fit.js';
import { rearrange, screenGestures } from './lib/gestures.js';
import { brand, drawMenu, menu, preferences, remember } from './lib/menu.js';
import { card, input, notice, submit } from './lib/parts.js';
import { place } from './lib/place.js';
import { pulse, pulseTimeout, takePulse } from './lib/pulse.js';
import { language, span, t } from './lib/text.js';
import { begin, content, draw, forget } from './lib/visit.js';
import * as actors from './pages/actors.js';
import * as approvals from './pages/approvals.js';
import * as audit from './pages/audit.js';
import * as campaigns from './pages/campaigns.js';
import * as held from './pages/held.js';
import * as lists from './pages/lists.js';
import * as messages from './pages/messages.js';
import * as overview from './pages/overview.js';
import * as prices from './pages/prices.js';
import * as routes from './pages/routes.js';
import * as trace from './pages/trace.js';
import * as usage from './pages/usage.js';

const pages = new Map(Object.entries({ overview, actors, routes, prices, messages, campaigns, approvals, lists, held, usage, trace, audit }));
const pulseEvery = 2000;
// A check that has taken this long marks the page as out of date.
const lateAfter = 3000;

const banner = h('div', { role: 'alert' });

// lostNode was chosen in the menu until it fell silent. checks counts those begun.
let lostNode;
let checks = 0;

const allowedPages = () => [...pages.keys()].filter((name) => may(pages.get(name).role ?? 'viewer'));

const currentPage = () => allowedPages().find((name) => name === place().page) ?? 'overview';

function drawFrame() {
  const { silence, latest, takenAt } = pulse;
  drawMenu(allowedPages(), currentPage(), chooseNode);
  rearrange(() => show(banner,
    silence && notice('bad', t('offline', { span: span(Date.now() - takenAt) }), ' ', silence.problem?.detail),
    lostNode && !silence && notice('warn', t('node.lost', { lost: lostNode, node: latest.node }))));
  content.classList.toggle('stale', Boolean(silence));
}

function openPage() {
  drawFrame();
  begin(currentPage(), pages.get(currentPage()), place().params);
}

// reopen is for when what is shown belongs to another node or another role.
function reopen() {
  forget();
  openPage();
}

async function chooseNode(name) {
  session.node = name;
  lostNode = null;
  reopen();
  await check();
}

async function followCaller() {
  const ofThisNode = (path) => get(path, { node: '' }, AbortSignal.timeout(pulseTimeout));
  const [caller, { nodes }] = await Promise.all([ofThisNode('admin/whoami'), ofThisNode('admin/nodes')]);
  const changed = caller.role !== session.caller.role;
  Object.assign(session, { caller, nodes });
  if (changed) reopen();
}

// followNode returns to the node that serves the console when the chosen one fails.
async function followNode() {
  const chosen = session.node;
  try {
    await takePulse();
  } catch (error) {
    if (!chosen || chosen !== session.node) throw error;
    session.node = '';
    await takePulse();
    lostNode = chosen;
    reopen();
  }
}

// check schedules the next one, unless a later check has overtaken it.
async function check() {
  const turn = ++checks;
  const note = (silence) => {
    if (turn !== checks) return;
    const changed = Boolean(silence) !== Boolean(pulse.silence);
    pulse.silence = silence;
    drawFrame();
    if (changed) draw();
  };
  const late = setInterval(note, lateAfter, new Error('late'));
  const failure = await followCaller().then(followNode).catch((error) => error);
  clearInterval(late);
  if (failure?.problem?.status === 401) location.reload();
  note(failure);
  setTimeout(() => turn === checks && check(), pulseEvery);
}

function gate(...children) {
  document.body.replaceChildren(h('div', { class: 'gate' }, card('', brand(), children, preferences())));
}

function askForToken() {
  const refused = sessionStorage.token && notice('bad', t('token.refused'));
  sessionStorage.removeItem('token');
  gate(h('p', {}, t('token.needed')), refused, form(({ token }) => remember(sessionStorage, 'token', token),
    input('token', t('token'), { type: 'password', value: '', required: true, autofocus: true }), submit(t('sign_in'))));
}

async function start() {
  try {
    session.caller = await get('admin/whoami');
    session.nodes = (await get('admin/nodes')).nodes;
    await takePulse();
  } catch (error) {
    if (error.problem?.status === 401) {
      askForToken();
    } else {
      gate(notice('bad', error.message));
      setTimeout(start, pulseEvery);
    }
    return;
  }
  document.body.replaceChildren(menu, h('main', {}, banner, content));
  addEventListener('hashchange', () => {
    lostNode = null;
    openPage();
  });
  addEventListener('refresh', draw);
  document.addEventListener('visibilitychange', () => document.hidden || draw());
  openPage();
  setTimeout(check, pulseEvery);
}

document.documentElement.lang = language;
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
screenGestures();
refitOnResize();
start();
