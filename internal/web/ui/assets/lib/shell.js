// Signs the reader in, and opens the page that the URL names.

import { form } from './actions.js';
import { may } from './api.js';
import { h } from './dom.js';
import { refitOnResize } from './fit.js';
import { guardGestures } from './gestures.js';
import { brand, menu, preferences, remember } from './menu.js';
import { card, input, notice, submit } from './parts.js';
import { place } from './place.js';
import { language, t } from './text.js';
import { begin, content, draw, forget } from './visit.js';

const retryAfter = 2000;

// banner stands above every page.
export const banner = h('div', { role: 'alert' });

let shell;

export const allowedPages = () => Object.entries(shell.pages).filter(([, { role }]) => !role || may(role)).map(([name]) => name);

export const currentPage = () => allowedPages().find((name) => name === place().page) ?? allowedPages()[0];

function openPage() {
  shell.drawFrame();
  begin(currentPage(), shell.pages[currentPage()], place().params);
}

// reopen is for when what is shown belongs to another node or another role.
export function reopen() {
  forget();
  openPage();
}

function gate(...children) {
  document.body.replaceChildren(h('div', { class: 'gate' }, card('', brand(), children, preferences())));
}

function askForToken({ code }) {
  const refused = sessionStorage.token && notice('bad', t(`problem.${code}`) ?? t('token.refused'));
  sessionStorage.removeItem('token');
  gate(h('p', {}, t('token.needed')), refused, form(({ token }) => remember(sessionStorage, 'token', token),
    input('token', t('token'), { type: 'password', value: '', required: true, autofocus: true }), submit(t('sign_in'))));
}

async function enter() {
  try {
    await shell.signIn();
  } catch (error) {
    if (error.problem?.status === 401 || error.problem?.code === 'address_not_allowed') {
      askForToken(error.problem);
    } else {
      gate(notice('bad', error.message));
      setTimeout(enter, retryAfter);
    }
    return;
  }
  document.body.replaceChildren(menu, h('main', {}, banner, content));
  addEventListener('hashchange', openPage);
  addEventListener('refresh', draw);
  document.addEventListener('visibilitychange', () => document.hidden || draw());
  openPage();
  shell.started?.();
}

// startShell takes pages, the modules by name; signIn, which sets session.caller or fails with a 401;
// drawFrame, which draws the menu; and optionally started, which is called once the first page is open.
export function startShell(options) {
  shell = options;
  document.documentElement.lang = language;
  if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
  guardGestures();
  refitOnResize();
  enter();
}
