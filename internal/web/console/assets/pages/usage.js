import { action } from '../lib/actions.js';
import { download, get, tenants } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, card, failure, filters, input, mediumName, muted, outcomeColumns, select, table } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { pulse } from '../lib/pulse.js';
import { millionths, money, number, t } from '../lib/text.js';

export const every = 30_000;

const groupings = { tenant: (r) => r.tenant, label: (r) => r.label, medium: (r) => mediumName(r.medium), channel: (r) => r.supplier.channel, day: (r) => r.day };

const sum = (rows, read) => rows.reduce((total, each) => total + read(each), 0);

// Amounts in different currencies are never added together.
const amounts = (rows, ledger, amount) => [...Map.groupBy(rows.map(ledger), (each) => each.currency)]
  .map(([currency, entries]) => [sum(entries, (each) => millionths(each[amount])), currency])
  .filter(([total]) => total !== 0).map(([total, currency]) => money(total, currency)).join(' + ') || '–';

function report(rows, by) {
  const groups = [...Map.groupBy(rows, groupings[by])].sort(([a], [b]) => a.localeCompare(b));
  const count = (label, read) => [label, ([, group]) => number(sum(group, read)), 'number'];
  return table(groups.length > 1 ? [...groups, [h('b', {}, t('total')), rows]] : groups, [
    [t(by), ([name]) => name || muted(t('none'))],
    ...outcomeColumns(groups, ([, group], name) => sum(group, (r) => r[name])),
    count(t('charged_parts'), (r) => r.charged_parts),
    [t('charge'), ([, group]) => amounts(group, (r) => r, 'charge'), 'number'],
    count(t('billable_parts'), (r) => r.supplier.billable_parts),
    [t('cost'), ([, group]) => amounts(group, (r) => r.supplier, 'cost'), 'number'],
  ]);
}

async function usage({ by, ...query }) {
  const { items, time_zone: zone } = await get('admin/usage', query);
  return card(t('page.usage'), muted(t('usage.about', { zone })), report(items, Object.hasOwn(groupings, by) ? by : 'tenant'));
}

// An export is of what the fields say, and brings the table into line with them.
const exporter = (label, path, format) => action('viewer', label, ({ by, ...query }) => {
  go({ ...query, by });
  return download(path, { ...query, format });
});

export const render = async (params) => [
  card('', filters(t('show'), [
    input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' }),
    select('tenant', t('tenant'), anyOf(await tenants())),
    select('channel', t('channel'), anyOf(pulse.latest.channels.map(({ name }) => name))),
    select('by', t('group_by'), Object.keys(groupings).map((name) => [name, t(name)])),
  ], { actions: [exporter(t('export.usage'), 'admin/usage', 'csv'), exporter(t('export.statement'), 'admin/statement')] })),
  await usage(params).catch(failure),
];
