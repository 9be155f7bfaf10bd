import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { badge, bar, card, link, muted, pager, row, table } from '../lib/parts.js';
import { number, percent, t, time } from '../lib/text.js';

export const live = true;

function controls({ tenant, id, state }) {
  const set = (verb) => () => send('POST', `admin/campaigns/${verb}`, { tenant, id });
  return state !== 'cancelled' && row(
    state === 'paused' ? action('operator', t('resume'), set('resume')) : action('operator', t('pause'), set('pause')),
    action('operator', t('campaign.cancel'), set('cancel'), t('campaign.cancel.ask', { id })));
}

function progress({ totals: { accepted, pending } }) {
  const finished = accepted ? 1 - pending / accepted : null;
  return bar(finished, percent(finished));
}

export async function render({ cursor }) {
  const page = await get('admin/campaigns', { cursor, limit: 25 });
  return card('', table(page.items, [
    [t('campaign'), (c) => [link('messages', { tenant: c.tenant, campaign: c.id }, c.id), ' ', muted(c.name)]],
    [t('tenant'), (c) => c.tenant],
    [t('time'), (c) => time(c.created), 'tight'],
    [t('state'), (c) => badge(c.state)],
    [t('finished'), progress],
    [t('accepted'), (c) => number(c.totals.accepted), 'number'],
    [t('delivered'), (c) => number(c.totals.delivered), 'number'],
    [t('failed'), (c) => number(c.totals.failed), 'number'],
    ['', controls, 'controls'],
  ], { key: (c) => `${c.tenant} ${c.id}` }), pager(page.next));
}
