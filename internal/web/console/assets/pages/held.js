import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { h, keyed } from '../lib/dom.js';
import { card, code, filters, link, muted, pager, select, table, why } from '../lib/parts.js';
import { allTroubles } from '../lib/pulse.js';
import { tenants } from '../lib/tenants.js';
import { number, t, time } from '../lib/text.js';

const holds = ({ items }) => card(t('holds'), muted(t('holds.about')), table(items, [
  [t('tenant'), (hold) => hold.tenant],
  [t('route'), (hold) => hold.route],
  [t('holds.account'), (hold) => `${hold.channel}/${hold.account}`],
  [t('since'), (hold) => time(hold.since)],
  ['', ({ tenant, route }) => action('operator', t('release'), () => send('POST', 'admin/holds/release', { tenant, route }),
    t('release.ask', { tenant })), 'controls'],
], { key: (hold) => `${hold.tenant} ${hold.route}` }));

const replay = (request) => async () => t('replayed', await (await send('POST', 'admin/events/replay', request)).json());

// With no tenant chosen it shows one that has events, and then stays with it.
async function events({ tenant: chosen, cursor }, memory) {
  const counts = new Map(allTroubles().filter((each) => each.code === 'events_set_aside').map((each) => [each.subject, each.count]));
  const names = [...new Set([...counts.keys(), ...await tenants()])];
  const tenant = chosen ?? memory.tenant ?? names[0];
  const page = tenant ? await get('admin/events', { tenant, cursor, limit: 50 }) : { items: [] };
  if (page.items.length > 0) memory.tenant = tenant;
  const options = names.map((name) => [name, counts.has(name) ? `${name} (${number(counts.get(name))})` : name]);
  return card(t('events'),
    h('div', { class: 'row spread' }, keyed(tenant, filters(t('show'), select('tenant', t('tenant'), options, tenant))),
      page.items.length > 0 && action('support', t('replay.all'), replay({ tenant }), t('replay.all.ask', { tenant }))),
    table(page.items, [
      [t('time'), (e) => time(e.created_at), 'tight'],
      [t('id'), (e) => link('messages', { id: e.message }, code(e.message))],
      [t('what'), (e) => code(e.type)],
      [t('tries'), (e) => e.failures, 'number'],
      [t('error'), (e) => why(e.cause, e.last_error)],
      ['', (e) => action('support', t('replay'), replay({ ids: [e.id] })), 'controls'],
    ], { key: (e) => e.id }), pager(page.next));
}

export const render = async (params, memory) => [holds(await get('admin/holds')), await events(params, memory)];
