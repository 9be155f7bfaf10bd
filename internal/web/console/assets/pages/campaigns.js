import { get, send } from '../lib/api.js';
import { controls, nameCell, stateCell, states } from '../lib/campaign.js';
import { anyOf, card, filters, input, outcomeColumns, pager, select, table } from '../lib/parts.js';
import { tenantChoice } from '../lib/tenants.js';
import { t, word } from '../lib/text.js';

export const every = 1000;

const setter = ({ tenant, id }) => (verb) => send('POST', `admin/campaigns/${verb}`, { tenant, id });

export async function render({ tenant, state, search, cursor }) {
  const [tenants, page] = await Promise.all([tenantChoice(), get('admin/campaigns', { tenant, state, search, cursor, limit: 25 })]);
  return [
    card('', filters(t('show'), [
      select('state', t('state'), anyOf(states, word)), tenants, input('search', t('campaign.search')),
    ])),
    card('', table(page.items, [
      [t('campaign'), (c) => nameCell(c, { tenant: c.tenant })],
      [t('tenant'), (c) => c.tenant],
      [t('state'), stateCell],
      ...outcomeColumns(page.items, (c, name) => c.totals[name]),
      ['', (c) => controls(c, 'operator', setter(c)), 'controls'],
    ], { key: (c) => `${c.tenant} ${c.id}` }), pager(page.next)),
  ];
}
