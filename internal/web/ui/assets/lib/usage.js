// The table of a usage report.

import { h } from './dom.js';
import { muted, outcomeColumns, table } from './parts.js';
import { millionths, money, number, t } from './text.js';

const sum = (rows, read) => rows.reduce((total, each) => total + read(each), 0);

// Amounts in different currencies are never added together.
const amounts = (rows, ledger, amount) => [...Map.groupBy(rows.map(ledger), (each) => each.currency)]
  .map(([currency, entries]) => [sum(entries, (each) => millionths(each[amount])), currency])
  .filter(([total]) => total !== 0).map(([total, currency]) => money(total, currency)).join(' + ') || '–';

const count = (label, read) => [label, ([, group]) => number(sum(group, read)), 'number'];

// usageTable has a row for each value of groupOf. Only operators' rows have the suppliers' side.
export function usageTable(rows, heading, groupOf) {
  const groups = [...Map.groupBy(rows, groupOf)].sort(([a], [b]) => a.localeCompare(b));
  return table(groups.length > 1 ? [...groups, [h('b', {}, t('total')), rows]] : groups, [
    [heading, ([name]) => name || muted(t('none'))],
    ...outcomeColumns(groups, ([, group], name) => sum(group, (r) => r[name])),
    count(t('charged_parts'), (r) => r.charged_parts),
    [t('charge'), ([, group]) => amounts(group, (r) => r, 'charge'), 'number'],
    ...rows[0]?.supplier ? [
      count(t('billable_parts'), (r) => r.supplier.billable_parts),
      [t('cost'), ([, group]) => amounts(group, (r) => r.supplier, 'cost'), 'number'],
    ] : [],
  ]);
}
