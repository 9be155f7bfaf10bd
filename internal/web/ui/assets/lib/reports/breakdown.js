// The table of a report, by the dimensions that the reader chooses.

import { h, keyed } from '../dom.js';
import { muted, table } from '../parts.js';
import { href, place } from '../place.js';
import { number, percent, t } from '../text.js';
import { currenciesOf, ledgersOf, rateChange, roundAmount, seconds } from './figures.js';
import { dimensionName, messagesLink, narrowingLink, outcomes, valueName } from './slices.js';

const usualOutcomes = ['delivered', 'failed'];

// Each dimension is a link that adds it or takes it away. An empty by would mean the page's usual ones.
export const dimensionChoice = ({ by, dimensions }) => h('div', { class: 'row pills' }, muted(t('group_by')), dimensions.map((name) => {
  const next = by.includes(name) ? by.filter((each) => each !== name) : [...by, name];
  return h('a', { href: href('reports', { ...place().params, by: next.join() || 'none' }), 'aria-current': by.includes(name) && 'true', 'data-stay': true }, dimensionName(name));
}));

function moneyColumns(report) {
  const currencies = currenciesOf(report);
  const only = currencies.length === 1 && currencies[0];
  const cell = (ledger) => ({ money }) => money.filter((each) => only || Number(each[ledger]))
    .map((each) => h('div', {}, each[ledger] ? [roundAmount(each[ledger]), !only && ` ${each.currency}`] : '–'));
  return currencies.length === 0 ? [] : ledgersOf(report).map((ledger) => [`${t(`ledger.${ledger}`)} ${only || ''}`.trim(), cell(ledger), 'number']);
}

export function breakdown(report) {
  const { by, items, total, previous, omitted } = report;
  const keyOf = (row) => JSON.stringify(by.map((name) => row[name]));
  const before = new Map([...previous.items, previous.total].map((row) => [keyOf(row), row.delivery_rate]));
  const slice = (name, i) => [dimensionName(name), (row) => (row === total
    ? i === 0 && h('b', {}, t('total')) : narrowingLink({ [name]: row[name] }, valueName(name, row))), name === 'reason' && 'long'];
  const count = (name, label, outcome) => [label, (row) => (row[name] > 0 && messagesLink(row, report, outcome, number(row[name]))) || number(row[name]), 'number'];
  return [
    // The key lets a table with other columns be fitted afresh.
    keyed(by.join(), table(items.length > 1 ? [...items, total] : items, [
      ...by.map(slice),
      count('attempts', t('reports.attempts')),
      ...outcomes.filter((name) => usualOutcomes.includes(name) || total[name]).map((name) => count(name, t(`outcome.${name}`), name)),
      [t('delivery_rate'), (row) => [h('b', {}, percent(row.delivery_rate)), h('small', {}, rateChange(row.delivery_rate, before.get(keyOf(row))))], 'number'],
      [t('reports.p50'), (row) => [seconds(row.p50_seconds), row.p95_seconds != null && h('small', {}, `p95 ${seconds(row.p95_seconds)}`)], 'number'],
      ...moneyColumns(report),
    ], { key: keyOf, none: t('reports.none') })),
    omitted > 0 && muted(t('reports.omitted', { n: number(items.length), omitted: number(omitted) })),
    items.length > 0 && h('small', {}, t('reports.hint')),
  ];
}
