import { get } from '../lib/api.js';
import { nameCell, stateCell, states } from '../lib/campaign.js';
import { anyOf, card, filters, input, outcomeColumns, pager, select, table } from '../lib/parts.js';
import { campaignButtons } from '../lib/campaign-buttons.js';
import { t, word } from '../lib/text.js';

export const every = 2000;

export async function render({ state, search, cursor }) {
  const page = await get('v1/campaigns', { state, search, cursor, limit: 25 });
  return [
    card('', filters(t('show'), [select('state', t('state'), anyOf(states, word)), input('search', t('campaign.search'))])),
    card('', table(page.items, [
      [t('campaign'), nameCell],
      [t('state'), stateCell],
      ...outcomeColumns(page.items, (c, name) => c.totals[name]),
      ['', campaignButtons, 'controls'],
    ], { key: (c) => c.id }), pager(page.next)),
  ];
}
