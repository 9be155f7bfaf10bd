import { action } from '../lib/actions.js';
import { download, get } from '../lib/api.js';
import { card, failure, filters, input, mediumName, muted, select } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { t } from '../lib/text.js';
import { usageTable } from '../lib/usage.js';

export const every = 30_000;

const groupings = { day: (r) => r.day, label: (r) => r.label, medium: (r) => mediumName(r.medium) };

async function usage({ by: asked, first_day, last_day }) {
  const by = Object.hasOwn(groupings, asked) ? asked : 'day';
  const { items, time_zone: zone } = await get('v1/usage', { first_day, last_day });
  return card('', muted(t('usage.about', { zone })), usageTable(items, t(by), groupings[by]));
}

// An export is of what the fields say, and brings the table into line with them.
function exportUsage({ by, ...days }) {
  go({ ...days, by });
  return download('v1/usage', { ...days, format: 'csv' });
}

export const render = async (params) => [
  card('', filters(t('show'), [
    input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' }),
    select('by', t('group_by'), Object.keys(groupings).map((name) => [name, t(name)])),
  ], { actions: action('read', t('export.usage'), exportUsage) })),
  await usage(params).catch(failure),
];
