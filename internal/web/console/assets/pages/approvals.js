import { action, form } from '../lib/actions.js';
import { get, may, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, card, filters, muted, pager, select, table } from '../lib/parts.js';
import { template } from '../lib/template.js';
import { tenants } from '../lib/tenants.js';
import { t, time, word } from '../lib/text.js';

const keyOf = ({ tenant, name }) => `${tenant} ${name}`;

// again is the question for an application that was replaced while the page was open.
function controls(kind, { tenant, name, applied, state }, again) {
  const review = (approve) => ({ note }) => send('POST', `admin/${kind}/review`, { tenant, name, applied, approve, note });
  return may('operator') && form(null,
    h('input', { name: 'note', placeholder: t('note'), 'aria-label': t('note') }),
    state !== 'approved' && action('operator', t('approve'), review(true), again),
    state !== 'rejected' && action('operator', t('reject'), review(false), state === 'approved' && t('withdraw.ask', { name })));
}

async function applications(kind, title, params, memory, what) {
  const page = await get(`admin/${kind}`, { tenant: params.tenant, state: params.state ?? 'pending', cursor: params[kind] });
  const firstSeen = memory[kind] ??= new Map();
  for (const a of page.items) firstSeen.set(keyOf(a), firstSeen.get(keyOf(a)) ?? a.applied);
  const replaced = (a) => firstSeen.get(keyOf(a)) !== a.applied;
  return card(title, table(page.items, [
    [t('tenant'), (a) => a.tenant],
    [t('application'), what],
    [t('time'), (a) => time(a.applied), 'tight'],
    [t('state'), (a) => [badge(a.state), replaced(a) && badge('changed'), muted(a.note)]],
    ['', (a) => controls(kind, a, replaced(a) && [h('p', {}, t('approve.replaced')), what(a)]), 'controls'],
  ], { key: (a) => `${keyOf(a)} ${a.applied}` }), pager(page.next, kind));
}

export const render = async (params, memory) => [
  card('', filters(t('show'), [
    select('state', t('state'), ['pending', 'approved', 'rejected'].map((state) => [state, word(state)])),
    select('tenant', t('tenant'), anyOf(await tenants())),
  ])),
  await applications('templates', t('templates'), params, memory, template),
  await applications('signatures', t('signatures'), params, memory, (a) => h('b', {}, `【${a.name}】`)),
];
