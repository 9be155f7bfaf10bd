// A search of messages, which may take many calls.

import { action, control } from './actions.js';
import { download, get, session } from './api.js';
import { h } from './dom.js';
import { anyOf, card, input, pager, row, select } from './parts.js';
import { place, refresh } from './place.js';
import { refusalsCard } from './refusals.js';
import { filterFields, outcomes, ownDimensions } from './reports/slices.js';
import { t, time } from './text.js';

export const pageSize = 50;

const times = ['since', 'until', 'attempt_since', 'attempt_until'];

// A filter offers the values that this many milliseconds of traffic have had.
const choicesSpan = 30 * 86_400_000;

// queryFor turns the values of datetime-local fields into times for the API.
const queryFor = ({ add, ...params }) =>
  ({ ...params, ...Object.fromEntries(times.map((name) => [name, params[name] && new Date(params[name]).toISOString()])) });

// A link from a report has a time with its offset, which a field shows in the reader's zone.
function timeField(name) {
  const given = place().params[name];
  return input(name, t(name), { type: 'datetime-local', value: given && time(given).slice(0, 16).replace(' ', 'T') });
}

export const periodFields = () => ['since', 'until'].map(timeField);

// reportFields are a report's filters, less those that every search has. A link from a report also brings its period and an outcome.
export async function reportFields(memory) {
  const { attempt_since: since, attempt_until: until, outcome } = place().params;
  const others = (await ownDimensions().catch(() => [])).filter((name) => !['tenant', 'medium', 'campaign'].includes(name));
  return [
    (since || until || outcome) && [
      ['attempt_since', 'attempt_until'].map(timeField), select('outcome', t('attempt_outcome'), anyOf(outcomes, (name) => t(`outcome.${name}`))),
    ],
    await filterFields(others, { since: new Date(Date.now() - choicesSpan).toISOString() }, memory),
  ];
}

// exportButton saves every match of the search that is shown.
const exportButton = (path, params) =>
  action(session.caller.role, t('export.csv'), () => download(path, { ...queryFor(params), format: 'csv' }));

// The gateway looks through only so many messages for one call, so a search takes as many as fill a page.
async function advance(path, search, query) {
  const page = await get(path, { ...query, cursor: search.next, limit: pageSize - search.items.length });
  search.items.push(...page.items);
  search.refusals ??= page.refusals;
  Object.assign(search, { next: page.next, reached: page.searched_to, short: Boolean(page.next) && search.items.length < pageSize });
}

const progress = (search) => row(
  h('b', {}, t(search.stopped ? 'search.stopped' : 'search.going', { time: time(search.reached) })),
  control(t(search.stopped ? 'search.go_on' : 'search.stop'), () => { search.stopped = !search.stopped; }));

// searchResults makes one call for each draw, and keeps what it has found.
export async function searchResults(path, { cursor, ...params }, memory, listing) {
  const search = memory.search ??= { items: [], next: cursor, short: true };
  if (search.short && !search.stopped) {
    search.call ??= advance(path, search, queryFor(params)).finally(() => { search.call = null; });
    await search.call;
    if (search.short) setTimeout(refresh);
  }
  const found = search.items.length > 0;
  const narrowed = Object.entries(params).some(([name, value]) => value && !['phone', 'address', 'direction', 'tenant'].includes(name));
  const refusals = search.refusals && refusalsCard(search.refusals, !found && !search.short && !narrowed);
  const messages = search.short ? card('', progress(search), found && listing(search.items))
    : card('', listing(search.items, t('messages.none')), h('div', { class: 'row spread' }, found && exportButton(path, params), pager(search.next)));
  return search.refusals?.items.length > 0 ? [refusals, messages] : [messages, refusals];
}
