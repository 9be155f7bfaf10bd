import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, bar, card, filters, input, link, muted, outcomeColumns, pager, row, select, table } from '../lib/parts.js';
import { tenants } from '../lib/tenants.js';
import { percent, t, time, word } from '../lib/text.js';

export const every = 1000;

const states = ['running', 'paused', 'finished', 'cancelled'];

// A finished campaign runs again when more is sent, so it too can be paused.
function controls({ tenant, id, state }) {
  const set = (verb) => () => send('POST', `admin/campaigns/${verb}`, { tenant, id });
  return state !== 'cancelled' && row(
    state === 'paused' ? action('operator', t('resume'), set('resume')) : action('operator', t('pause'), set('pause')),
    action('operator', t('campaign.cancel'), set('cancel'), t('campaign.cancel.ask', { id })));
}

// Progress is rounded down, so that 100% means that nothing is left.
function progress({ totals: { accepted, pending } }) {
  const finished = accepted ? Math.floor(1000 * (accepted - pending) / accepted) / 1000 : null;
  return bar(finished, percent(finished));
}

export async function render({ tenant, state, search, cursor }) {
  const [names, page] = await Promise.all([tenants(), get('admin/campaigns', { tenant, state, search, cursor, limit: 25 })]);
  return [
    card('', filters(t('show'), [
      select('state', t('state'), anyOf(states, word)), select('tenant', t('tenant'), anyOf(names)), input('search', t('campaign.search')),
    ])),
    card('', table(page.items, [
      [t('campaign'), (c) => [link('messages', { tenant: c.tenant, campaign: c.id }, c.id), ' ', muted(c.name), c.created && h('small', {}, time(c.created))]],
      [t('tenant'), (c) => c.tenant],
      [t('state'), (c) => [badge(c.state), progress(c), c.state === 'cancelled' && c.totals.pending > 0 && h('small', {}, t('campaign.ending'))]],
      ...outcomeColumns(page.items, (c, name) => c.totals[name]),
      ['', controls, 'controls'],
    ], { key: (c) => `${c.tenant} ${c.id}` }), pager(page.next)),
  ];
}
