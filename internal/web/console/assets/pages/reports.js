import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, muted, table } from '../lib/parts.js';
import { points } from '../lib/reports/figures.js';
import { reportPage } from '../lib/reports/page.js';
import { dimensionName, filtersOf, messagesLink, narrowingLink, valueName } from '../lib/reports/slices.js';
import { number, percent, t } from '../lib/text.js';

export const every = 60_000;

const mostSlices = 5;

const sliceName = (slice) => Object.keys(filtersOf(slice)).map((name, i) => [i > 0 && ' · ', muted(dimensionName(name)), ' ', valueName(name, slice)]);

const toMessages = (slice, period) => messagesLink(slice, period, '', t('changes.messages'));

const slices = (changes) => table(changes.items, [
  [t('changes.slice'), ({ slice }) => narrowingLink(slice, sliceName(slice))],
  [t('delivery_rate'), (item) => [item.previous_rate != null && muted(`${percent(item.previous_rate)} → `), h('b', {}, percent(item.rate))], 'number'],
  [t('changes.effect'), ({ effect }) => points(effect), 'number'],
  ['', ({ slice }) => toMessages(slice, changes), 'controls'],
], { none: t('changes.none') });

const reasons = (changes) => table(changes.reasons.slice(0, mostSlices), [
  [t('reason'), (item) => narrowingLink(item, valueName('reason', item))],
  [t('reports.attempts'), (item) => [muted(`${number(item.previous_count)} → `), messagesLink(item, changes, '', number(item.count))], 'number'],
  [t('changes.effect'), ({ effect }) => points(effect), 'number'],
]);

async function explain(query) {
  const changes = await get('admin/reports/changes', { ...query, limit: mostSlices });
  if (changes.rate == null) return null;
  const compared = changes.previous_rate != null;
  return card(compared ? t('changes') : t('changes.worst'),
    muted(compared ? t('changes.about', { before: percent(changes.previous_rate), rate: percent(changes.rate) }) : t('changes.worst.about')),
    h('div', { class: changes.reasons.length > 0 && 'columns causes' }, slices(changes), changes.reasons.length > 0 && reasons(changes)));
}

export const render = reportPage({ usual: ['channel', 'network'], explain });
