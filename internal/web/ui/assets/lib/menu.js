// The menu, and the reader's preferences at its foot.

import { h, show } from './dom.js';
import { muted } from './parts.js';
import { href } from './place.js';
import { language, t, zone } from './text.js';

export const menu = h('nav', {});

export function remember(storage, name, value) {
  storage.setItem(name, value);
  location.reload();
}

// The URL may name a message or a phone, which is not for whoever signs in next.
function signOut() {
  history.replaceState(null, '', location.pathname);
  remember(sessionStorage, 'token', '');
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = localStorage.theme = dark ? 'light' : 'dark';
}

export const brand = () => h('div', { class: 'brand' }, h('img', { src: new URL('../icon.svg', import.meta.url), alt: '' }), 'Shortwire');

export const preferences = () => h('div', { class: 'row' },
  h('button', { onclick: () => remember(localStorage, 'language', language === 'zh' ? 'en' : 'zh') }, t('other_language')),
  h('button', { onclick: switchTheme }, t('theme')));

// On a phone the menu is folded behind one button.
function unfold(unfolded) {
  menu.classList.toggle('unfolded', unfolded);
  menu.querySelector(':scope > button').ariaExpanded = unfolded;
}

// drawMenu takes what the foot begins with, and optionally tally, which makes a count for the first page's link.
export function drawMenu(names, current, { footer, tally } = {}) {
  const unfolded = () => menu.classList.contains('unfolded');
  show(menu, brand(),
    h('button', { 'aria-expanded': String(unfolded()), onclick: () => unfold(!unfolded()) }, t('menu'), ' ', tally?.()),
    names.map((name, i) => h('a', { href: href(name), 'aria-current': name === current && 'page', onclick: () => unfold(false) },
      t(`page.${name}`), i === 0 && tally?.())),
    h('footer', {}, footer, muted(t('zone', { zone })),
      preferences(), sessionStorage.token && h('button', { onclick: signOut }, t('sign_out'))));
}
