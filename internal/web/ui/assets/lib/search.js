// A search of messages, which may take many calls.

import { control } from './actions.js';
import { get } from './api.js';
import { h } from './dom.js';
import { card, pager, row } from './parts.js';
import { refresh } from './place.js';
import { t, time } from './text.js';

export const pageSize = 50;

// instant turns the value of a datetime-local field into a time for the API.
const instant = (local) => local && new Date(local).toISOString();

// The gateway looks through only so many messages for one call, so a search takes as many as fill a page.
async function advance(path, search, query) {
  const page = await get(path, { ...query, cursor: search.next, limit: pageSize - search.items.length });
  search.items.push(...page.items);
  Object.assign(search, { next: page.next, reached: page.searched_to, short: Boolean(page.next) && search.items.length < pageSize });
}

const progress = (search) => row(
  h('b', {}, t(search.stopped ? 'search.stopped' : 'search.going', { time: time(search.reached) })),
  control(t(search.stopped ? 'search.go_on' : 'search.stop'), () => { search.stopped = !search.stopped; }));

// searchResults makes one call for each draw, and keeps what it has found.
export async function searchResults(path, { since, until, cursor, ...rest }, memory, listing) {
  const search = memory.search ??= { items: [], next: cursor, short: true };
  if (search.short && !search.stopped) {
    search.call ??= advance(path, search, { ...rest, since: instant(since), until: instant(until) }).finally(() => { search.call = null; });
    await search.call;
    if (search.short) setTimeout(refresh);
  }
  if (search.short) return card('', progress(search), search.items.length > 0 && listing(search.items));
  return card('', listing(search.items, t('messages.none')), pager(search.next));
}
