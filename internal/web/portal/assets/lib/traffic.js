// What the pages of messages and of replies have in common.

import { h } from './dom.js';
import { input, muted } from './parts.js';
import { searchResults } from './search.js';
import { t } from './text.js';

// A search that took less than this many milliseconds is made afresh at each draw.
const quick = 1000;

export async function liveResults(query, memory, listing) {
  const began = memory.began ??= performance.now();
  const results = await searchResults('v1/messages', query, memory, listing);
  if (!memory.search?.short && performance.now() - began < quick) Object.assign(memory, { search: null, began: null });
  return results;
}

export const period = () => ['since', 'until'].map((name) => input(name, t(name), { type: 'datetime-local' }));

export const textOf = (m) => m.text || m.data || Object.values(m.bodies ?? {}).map(({ subject, text }) => subject ?? text)[0];

export const excerpt = (m) => (m.text_not_kept ? muted(t('text.not_kept.short')) : h('span', { class: 'excerpt' }, textOf(m)));
