// The refusals that a search for one address finds, so that a refused message can be told from one that was never submitted.

import { session } from './api.js';
import { h } from './dom.js';
import { card, muted, notice, table, why } from './parts.js';
import { number, t, time } from './text.js';

const ownTenant = () => session.caller.tenant;

const listing = (items) => table(items, [
  [t('time'), (r) => [time(r.last_at), r.count > 1 && h('small', {}, t('refusals.repeated', { n: number(r.count), time: time(r.first_at) }))], 'tight'],
  ...ownTenant() ? [] : [[t('tenant'), (r) => r.tenant]],
  [t('to'), (r) => r.to],
  [t('refusals.via'), (r) => t(`via.${r.via}`) ?? r.via.toUpperCase()],
  [t('reason'), (r) => why(r.code, r.code)],
]);

const gap = ({ tenant, since, until, dropped = 0, unread = 0 }) =>
  h('span', { class: 'line' }, !ownTenant() && `${tenant}: `, t('refusals.gap', { n: number(dropped + unread), since: time(since), until: time(until) }));

// unheardOf says that the search, which nothing else narrowed, found no message either.
export function refusalsCard({ items, gaps = [], more, kept_since: keptSince }, unheardOf) {
  const since = { time: time(keptSince) };
  return card(t('refusals'),
    items.length > 0 && [muted(t('refusals.about')), listing(items)],
    more && muted(t('refusals.more')),
    items.length + gaps.length === 0 && muted(unheardOf ? t('refusals.never', since) : t('refusals.none', since)),
    gaps.length > 0 && notice('warn', t('refusals.gaps'), gaps.map(gap)));
}
