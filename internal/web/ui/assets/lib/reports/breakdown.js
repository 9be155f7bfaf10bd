// The table of a report, by the dimensions that the reader chooses.

import { h, keyed } from '../dom.js';
import { muted, table } from '../parts.js';
import { href, place } from '../place.js';
import { number, percent, t } from '../text.js';
import { amountOf, currenciesOf, ledgersOf, rateChange, roundAmount, seconds } from './figures.js';
import { dimensionName, messagesLink, narrowingLink, outcomes, valueName } from './slices.js';
import { sortedRows, sortingHeading } from './sorting.js';

const usualOutcomes = ['delivered', 'failed'];

// Each dimension is a link that adds it or takes it away. An empty by would mean the page's usual ones.
export const dimensionChoice = ({ by, dimensions }) => h('div', { class: 'row pills' }, muted(t('group_by')), dimensions.map((name) => {
  const next = by.includes(name) ? by.filter((each) => each !== name) : [...by, name];
  return h('a', { href: href('reports', { ...place().params, by: next.join() || 'none' }), 'aria-current': by.includes(name) && 'true', 'data-stay': true }, dimensionName(name));
}));

// Amounts in different currencies have no order.
function moneyColumns(report) {
  const currencies = currenciesOf(report);
  const only = currencies.length === 1 && currencies[0];
  return currencies.length === 0 ? [] : ledgersOf(report).map((ledger) => ({
    name: ledger, label: `${t(`ledger.${ledger}`)} ${only || ''}`.trim(), style: 'number',
    value: only && ((row) => (amountOf(row, only, ledger) ? Number(amountOf(row, only, ledger)) : null)),
    cell: ({ money }) => money.filter((each) => only || Number(each[ledger]))
      .map((each) => h('div', {}, each[ledger] ? [roundAmount(each[ledger]), !only && ` ${each.currency}`] : '–')),
  }));
}

function columnsOf(report, keyOf) {
  const { by, total, previous } = report;
  const rateBefore = new Map([...previous.items, previous.total].map((row) => [keyOf(row), row.delivery_rate]));
  const dimension = (name, i) => ({
    name, label: dimensionName(name), style: name === 'reason' && 'long', value: (row) => valueName(name, row), smallestFirst: true,
    cell: (row) => (row === total ? i === 0 && h('b', {}, t('total')) : narrowingLink({ [name]: row[name] }, valueName(name, row))),
  });
  const figure = (name, label, cell) => ({ name, label, style: 'number', value: (row) => row[name], cell });
  const count = (name, label, outcome) => figure(name, label, (row) => (row[name] > 0 && messagesLink(row, report, outcome, number(row[name]))) || number(row[name]));
  const rate = (row) => [h('b', {}, percent(row.delivery_rate)), h('small', {}, rateChange(row.delivery_rate, rateBefore.get(keyOf(row))))];
  return [
    ...by.map(dimension),
    count('attempts', t('reports.attempts')),
    ...outcomes.filter((name) => usualOutcomes.includes(name) || total[name]).map((name) => count(name, t(`outcome.${name}`), name)),
    { ...figure('delivery_rate', t('delivery_rate'), rate), smallestFirst: true },
    figure('p50_seconds', t('reports.p50'), (row) => [seconds(row.p50_seconds), row.p95_seconds != null && h('small', {}, `p95 ${seconds(row.p95_seconds)}`)]),
    ...moneyColumns(report),
  ];
}

export function breakdown(report) {
  const { by, items, total, omitted } = report;
  const keyOf = (row) => JSON.stringify(by.map((name) => row[name]));
  const columns = columnsOf(report, keyOf);
  const rows = items.length > 1 ? [...sortedRows(items, columns), total] : items;
  return [
    // The key lets a table with other columns be fitted afresh.
    keyed(by.join(), table(rows, columns.map((column) => [sortingHeading(column), column.cell, column.style]), { key: keyOf, none: t('reports.none') })),
    omitted > 0 && muted(t('reports.omitted', { n: number(items.length), omitted: number(omitted) })),
    items.length > 0 && h('small', {}, t('reports.hint')),
  ];
}
