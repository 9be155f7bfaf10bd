// What the pages of messages and of replies have in common.

import { h } from './dom.js';
import { missingText } from './message.js';
import { searchResults } from './search.js';

// A search that took less than this many milliseconds is made afresh at each draw.
const quick = 1000;

export async function liveResults(query, memory, listing) {
  const began = memory.began ??= performance.now();
  const results = await searchResults('v1/messages', query, memory, listing);
  if (!memory.search?.short && performance.now() - began < quick) Object.assign(memory, { search: null, began: null });
  return results;
}

export const textOf = (m) => m.text || m.data || Object.values(m.bodies ?? {}).map(({ subject, text }) => subject ?? text)[0];

export const excerpt = (m) => missingText(m, { short: true }) || h('span', { class: 'excerpt' }, textOf(m));
