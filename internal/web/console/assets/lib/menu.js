// The menu, and the reader's preferences at its foot.

import { session } from './api.js';
import { h, show } from './dom.js';
import { muted } from './parts.js';
import { href } from './place.js';
import { allTroubles, pulse } from './pulse.js';
import { language, t, word, zone } from './text.js';

export const menu = h('nav', {});

export function remember(storage, name, value) {
  storage.setItem(name, value);
  location.reload();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = localStorage.theme = dark ? 'light' : 'dark';
}

export const brand = () => h('div', { class: 'brand' }, h('img', { src: 'console/icon.svg', alt: '' }), 'Shortwire');

export const preferences = () => h('div', { class: 'row' },
  h('button', { onclick: () => remember(localStorage, 'language', language === 'zh' ? 'en' : 'zh') }, t('other_language')),
  h('button', { onclick: switchTheme }, t('theme')));

function nodeChoice(choose) {
  if (session.nodes.length < 2) return muted(t('node.name', { name: pulse.latest?.node }));
  // The key replaces the element when the choice is made for the reader.
  return h('select', { onchange: ({ target }) => choose(target.value), 'aria-label': t('node'), 'data-key': session.node },
    session.nodes.map(({ name, self }) => h('option', {
      value: self ? '' : name, selected: session.node ? name === session.node : self, 'data-key': name,
    }, t('node.name', { name }))));
}

// On a phone the menu is folded behind one button.
function unfold(unfolded) {
  menu.classList.toggle('unfolded', unfolded);
  menu.querySelector(':scope > button').ariaExpanded = unfolded;
}

export function drawMenu(names, current, chooseNode) {
  const troubles = allTroubles();
  const tally = () => troubles.length > 0 && h('span', { class: `tally ${troubles[0].critical ? 'bad' : 'warn'}` }, troubles.length);
  const unfolded = () => menu.classList.contains('unfolded');
  document.title = `${pulse.silence ? '(?) ' : troubles.length > 0 ? `(${troubles.length}) ` : ''}Shortwire`;
  show(menu, brand(),
    h('button', { 'aria-expanded': String(unfolded()), onclick: () => unfold(!unfolded()) }, t('menu'), ' ', tally()),
    names.map((name) => h('a', { href: href(name), 'aria-current': name === current && 'page', onclick: () => unfold(false) },
      t(`page.${name}`), name === 'overview' && tally())),
    h('footer', {}, nodeChoice(chooseNode), muted(`${session.caller.name} · ${word(session.caller.role)}`), muted(t('zone', { zone })),
      preferences(), sessionStorage.token && h('button', { onclick: () => remember(sessionStorage, 'token', '') }, t('sign_out'))));
}
