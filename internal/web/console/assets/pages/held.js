import { action } from '../lib/actions.js';
import { answer, get, send } from '../lib/api.js';
import { h, keyed } from '../lib/dom.js';
import { card, code, filters, link, muted, pager, table, why } from '../lib/parts.js';
import { allTroubles } from '../lib/health.js';
import { firstTenant, tenantChoice } from '../lib/tenants.js';
import { number, t, time } from '../lib/text.js';

const holds = ({ items }) => card(t('holds'), muted(t('holds.about')), table(items, [
  [t('tenant'), (hold) => hold.tenant],
  [t('route'), (hold) => hold.route],
  [t('holds.account'), (hold) => `${hold.channel}/${hold.account}`],
  [t('since'), (hold) => time(hold.since)],
  ['', ({ tenant, route }) => action('operator', t('release'), () => send('POST', 'admin/holds/release', { tenant, route }),
    t('release.ask', { tenant })), 'controls'],
], { key: (hold) => `${hold.tenant} ${hold.route}` }));

const replay = (request) => async () => t('replayed', await answer('POST', 'admin/events/replay', request));

// With no tenant chosen it shows one that has events, and then stays with it.
async function events({ tenant: chosen, cursor }, memory) {
  const counts = new Map(allTroubles().filter((each) => each.code === 'events_set_aside').map((each) => [each.subject, each.count]));
  const first = [...counts.keys()];
  const tenant = chosen ?? memory.tenant ?? first[0] ?? await firstTenant();
  const page = tenant ? await get('admin/events', { tenant, cursor, limit: 50 }) : { items: [] };
  if (page.items.length > 0) memory.tenant = tenant;
  const label = (name) => (counts.has(name) ? `${name} (${number(counts.get(name))})` : name);
  return card(t('events'),
    h('div', { class: 'row spread' }, keyed(tenant, filters(t('show'), await tenantChoice({ none: null, chosen: tenant, label, first }))),
      page.items.length > 0 && action('support', t('replay.all'), replay({ tenant }), t('replay.all.ask', { tenant }))),
    table(page.items, [
      [t('time'), (e) => time(e.created_at), 'tight'],
      [t('id'), (e) => e.message && link('messages', { id: e.message }, code(e.message))],
      [t('what'), (e) => code(e.type)],
      [t('tries'), (e) => e.failures, 'number'],
      [t('error'), (e) => why(e.cause, e.last_error)],
      ['', (e) => action('support', t('replay'), replay({ ids: [e.id] })), 'controls'],
    ], { key: (e) => e.id }), pager(page.next));
}

export const render = async (params, memory) => [holds(await get('admin/holds')), await events(params, memory)];
