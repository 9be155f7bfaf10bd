// The console's menu: the count of troubles, the choice of node, and who is signed in.

import { session } from './api.js';
import { h } from './dom.js';
import { drawMenu } from './menu.js';
import { muted } from './parts.js';
import { allTroubles, health } from './health.js';
import { allowedPages, currentPage } from './shell.js';
import { t, word } from './text.js';

function nodeChoice(choose) {
  if (session.nodes.length < 2) return muted(t('node.name', { name: health.latest?.node }));
  // The key replaces the element when the choice is made for the reader.
  return h('select', { onchange: ({ target }) => choose(target.value), 'aria-label': t('node'), 'data-key': session.node },
    session.nodes.map(({ name, self }) => h('option', {
      value: self ? '' : name, selected: session.node ? name === session.node : self, 'data-key': name,
    }, t('node.name', { name }))));
}

export function drawConsoleMenu(chooseNode) {
  const troubles = allTroubles();
  document.title = `${health.failure ? '(?) ' : troubles.length > 0 ? `(${troubles.length}) ` : ''}Shortwire`;
  drawMenu(allowedPages(), currentPage(), {
    tally: () => troubles.length > 0 && h('span', { class: `tally ${troubles[0].critical ? 'bad' : 'warn'}` }, troubles.length),
    footer: [nodeChoice(chooseNode), muted(`${session.caller.name} · ${word(session.caller.role)}`)],
  });
}
