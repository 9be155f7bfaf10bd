import { get } from '../lib/api.js';
import { progress, states } from '../lib/campaign.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, card, filters, input, link, muted, outcomeColumns, pager, select, table } from '../lib/parts.js';
import { steering } from '../lib/steering.js';
import { t, time, word } from '../lib/text.js';

export const every = 2000;

export async function render({ state, search, cursor }) {
  const page = await get('v1/campaigns', { state, search, cursor, limit: 25 });
  return [
    card('', filters(t('show'), [select('state', t('state'), anyOf(states, word)), input('search', t('campaign.search'))])),
    card('', table(page.items, [
      [t('campaign'), (c) => [link('messages', { campaign: c.id }, c.id), ' ', muted(c.name), c.created && h('small', {}, time(c.created))]],
      [t('state'), (c) => [badge(c.state), progress(c), c.state === 'cancelled' && c.totals.pending > 0 && h('small', {}, t('campaign.ending'))]],
      ...outcomeColumns(page.items, (c, name) => c.totals[name]),
      ['', steering, 'controls'],
    ], { key: (c) => c.id }), pager(page.next)),
  ];
}
