import { action } from '../lib/actions.js';
import { download, get, tenants } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, card, failure, filters, input, muted, row, select, table } from '../lib/parts.js';
import { pulse } from '../lib/pulse.js';
import { millionths, money, number, t } from '../lib/text.js';

const groupings = { tenant: (r) => r.tenant, label: (r) => r.label, channel: (r) => r.supplier.channel, day: (r) => r.day };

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
    count(t('accepted'), (r) => r.accepted), count(t('delivered'), (r) => r.delivered), count(t('failed'), (r) => r.failed),
    count(t('charged_parts'), (r) => r.charged_parts),
    [t('charge'), ([, group]) => amounts(group, (r) => r, 'charge'), 'number'],
    count(t('billable_parts'), (r) => r.supplier.billable_parts),
    [t('cost'), ([, group]) => amounts(group, (r) => r.supplier, 'cost'), 'number'],
  ]);
}

async function usage({ by, ...query }) {
  const { items, time_zone: zone } = await get('admin/usage', query);
  return card(t('page.usage'),
    h('div', { class: 'row spread' }, muted(t('usage.about', { zone })), row(
      action('viewer', t('export.usage'), () => download('admin/usage', { ...query, format: 'csv' })),
      action('viewer', t('export.statement'), () => download('admin/statement', query)))),
    report(items, Object.hasOwn(groupings, by) ? by : 'tenant'));
}

export const render = async (params) => [
  card('', filters(t('show'),
    input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' }),
    select('tenant', t('tenant'), anyOf(await tenants())),
    select('channel', t('channel'), anyOf(pulse.latest?.channels.map(({ name }) => name) ?? [])),
    select('by', t('group_by'), Object.keys(groupings).map((name) => [name, t(name)])))),
  await usage(params).catch(failure),
];
