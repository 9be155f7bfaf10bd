// The shell: signing in, the menu, and drawing the page that the URL names.
// A page exports render(params, memory), and live if it is to be drawn again every second.

import { form } from './lib/actions.js';
import { get, may, session } from './lib/api.js';
import { h, show } from './lib/dom.js';
import { card, input, muted, submit } from './lib/parts.js';
import { href, place, refresh } from './lib/place.js';
import { allTroubles, pulse, takePulse } from './lib/pulse.js';
import { language, t, word, zone } from './lib/text.js';
import * as actors from './pages/actors.js';
import * as approvals from './pages/approvals.js';
import * as audit from './pages/audit.js';
import * as campaigns from './pages/campaigns.js';
import * as held from './pages/held.js';
import * as lists from './pages/lists.js';
import * as messages from './pages/messages.js';
import * as overview from './pages/overview.js';
import * as routes from './pages/routes.js';
import * as trace from './pages/trace.js';
import * as usage from './pages/usage.js';

const pages = new Map(Object.entries({ overview, actors, routes, messages, campaigns, approvals, lists, held, usage, trace, audit }));
const pulseEvery = 2000;
const drawEvery = 1000;

const menu = h('nav', {});
const offline = h('div', { role: 'alert' });
const content = h('div', { class: 'page' });

// visit is the page being shown: what it remembers, and how many draws have begun and ended.
let visit;

const allowed = (name) => pages.has(name) && may(pages.get(name).role ?? 'viewer');

const pause = (milliseconds) => new Promise((resolve) => { setTimeout(resolve, milliseconds); });

function remember(storage, name, value) {
  storage.setItem(name, value);
  location.reload();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = localStorage.theme = dark ? 'light' : 'dark';
}

const brand = () => h('div', { class: 'brand' }, h('img', { src: 'console/icon.svg', alt: '' }), 'Shortwire');

const preferences = () => h('div', { class: 'row' },
  h('button', { onclick: () => remember(localStorage, 'language', language === 'zh' ? 'en' : 'zh') }, t('other_language')),
  h('button', { onclick: switchTheme }, t('theme')));

function nodeChoice() {
  if (session.nodes.length < 2) return muted(t('node.name', { name: pulse.latest?.node }));
  const onchange = (event) => {
    session.node = event.target.value;
    takePulse().finally(open);
  };
  return h('select', { onchange, 'aria-label': t('node') }, session.nodes.map(({ name, self }) =>
    h('option', { value: self ? '' : name, selected: session.node ? name === session.node : self }, t('node.name', { name }))));
}

function drawMenu() {
  const troubles = allTroubles();
  const tally = troubles.length > 0 && h('span', { class: `tally ${troubles[0].critical ? 'bad' : 'warn'}` }, troubles.length);
  document.title = `${tally ? `(${troubles.length}) ` : ''}Shortwire`;
  show(menu, brand(),
    [...pages.keys()].filter(allowed).map((name) =>
      h('a', { href: href(name), 'aria-current': name === visit.name && 'page' }, t(`page.${name}`), name === 'overview' && tally)),
    h('footer', {}, nodeChoice(), muted(`${session.caller.name} · ${word(session.caller.role)}`), muted(t('zone', { zone })), preferences(),
      sessionStorage.token && h('button', { onclick: () => remember(sessionStorage, 'token', '') }, t('sign_out'))));
}

// A visit's first draw puts the URL's values in the forms, whatever was typed before.
function present(mine, body) {
  show(mine.body, body);
  if (!mine.shown) mine.body.querySelectorAll('form').forEach((each) => each.reset());
  mine.shown = true;
}

// draw keeps what is shown when a call fails, and drops an answer that a later one has overtaken.
async function draw() {
  const mine = visit;
  const turn = ++mine.begun;
  let failure;
  try {
    const body = await pages.get(mine.name).render(mine.params, mine.memory);
    if (mine === visit && turn === mine.begun) present(mine, body);
  } catch (error) {
    failure = error.message;
  }
  if (turn === mine.begun) show(mine.failure, failure && h('p', { class: 'notice bad' }, failure));
  mine.ended++;
}

function blankPage(name) {
  const [failure, body] = [h('div', { role: 'alert' }), h('div', { class: 'page', id: name })];
  content.replaceChildren(h('h1', {}, t(`page.${name}`)), failure, body);
  return { body, failure };
}

// A new query on the same page keeps what is shown, and the focus, until its answer comes.
function open() {
  const { page, params } = place();
  const name = allowed(page) ? page : 'overview';
  const { body, failure } = visit?.name === name ? visit : blankPage(name);
  visit = { name, params, body, failure, memory: {}, begun: 0, ended: 0 };
  if (!document.activeElement.form) scrollTo(0, 0);
  drawMenu();
  draw();
}

async function feelPulse() {
  try {
    session.nodes = (await get('admin/nodes', { node: '' })).nodes;
    await takePulse();
    show(offline);
  } catch (error) {
    if (error.problem?.status === 401) location.reload();
    show(offline, h('p', { class: 'notice bad' }, t('offline', { error: error.message })));
  }
  content.classList.toggle('stale', offline.hasChildNodes());
}

function askForToken(error) {
  const refused = error.problem?.status === 401 ? sessionStorage.token && t('token.refused') : error.message;
  sessionStorage.removeItem('token');
  document.body.append(h('div', { class: 'gate' }, card('', brand(), h('p', {}, t('token.needed')),
    refused && h('p', { class: 'notice bad' }, refused),
    form(({ token }) => remember(sessionStorage, 'token', token.trim()),
      input('token', t('token'), { type: 'password', value: '', required: true, autofocus: true }), submit(t('sign_in'))),
    preferences())));
}

async function run() {
  await feelPulse();
  document.body.append(menu, h('main', {}, offline, content));
  addEventListener('hashchange', open);
  addEventListener('refresh', draw);
  open();
  setInterval(() => {
    if (pages.get(visit.name).live && visit.ended === visit.begun && !document.hidden) refresh();
  }, drawEvery);
  for (;;) {
    await pause(pulseEvery);
    await feelPulse();
    drawMenu();
  }
}

document.documentElement.lang = language;
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
get('admin/whoami').then((caller) => {
  session.caller = caller;
  return run();
}, askForToken);
