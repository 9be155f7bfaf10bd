import { action } from '../lib/actions.js';
import { download, get } from '../lib/api.js';
import { anyOf, card, failure, filters, input, mediumName, muted, select } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { health } from '../lib/health.js';
import { tenantChoice } from '../lib/tenants.js';
import { t } from '../lib/text.js';
import { usageTable } from '../lib/usage.js';

export const every = 30_000;

const groupings = { tenant: (r) => r.tenant, label: (r) => r.label, medium: (r) => mediumName(r.medium), channel: (r) => r.supplier.channel, day: (r) => r.day };

async function usage({ by, ...query }) {
  const { items, time_zone: zone } = await get('admin/usage', query);
  const grouping = Object.hasOwn(groupings, by) ? by : 'tenant';
  return card(t('page.usage'), muted(t('usage.about', { zone })), usageTable(items, t(grouping), groupings[grouping]));
}

// An export is of what the fields say, and brings the table into line with them.
const exporter = (label, path, format) => action('viewer', label, ({ by, ...query }) => {
  go({ ...query, by });
  return download(path, { ...query, format });
});

export const render = async (params) => [
  card('', filters(t('show'), [
    input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' }),
    await tenantChoice(),
    select('channel', t('channel'), anyOf(health.latest.channels.map(({ name }) => name))),
    select('by', t('group_by'), Object.keys(groupings).map((name) => [name, t(name)])),
  ], { actions: [exporter(t('export.usage'), 'admin/usage', 'csv'), exporter(t('export.statement'), 'admin/statement')] })),
  await usage(params).catch(failure),
];
