import { action, form } from '../lib/actions.js';
import { get, may, send } from '../lib/api.js';
import { confirmed } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { badge, card, filters, muted, pager, select, table } from '../lib/parts.js';
import { difference, template } from '../lib/template.js';
import { tenantChoice } from '../lib/tenants.js';
import { t, time, word } from '../lib/text.js';

const keyOf = ({ tenant, name }) => `${tenant} ${name}`;

// shown is the version that a row decides: a template's successor, if it is in the state that is listed.
const shown = (a, state) => (a.successor?.state === state ? { tenant: a.tenant, name: a.name, ...a.successor, live: a } : a);

// A successor that no supplier has registered would stop the messages that go by the live version's ids.
async function review(kind, body) {
  try {
    return await send('POST', `admin/${kind}/review`, body);
  } catch (error) {
    if (error.problem?.code !== 'suppliers_needed') throw error;
    return await confirmed(t('approve.without_suppliers'), t('approve')) && review(kind, { ...body, without_suppliers: true });
  }
}

// again is the question for an application that was replaced while the page was open.
function controls(kind, { tenant, name, applied, state }, again) {
  const decide = (approve) => ({ note }) => review(kind, { tenant, name, applied, approve, note });
  return may('operator') && form(null,
    h('input', { name: 'note', placeholder: t('note'), 'aria-label': t('note') }),
    state !== 'approved' && action('operator', t('approve'), decide(true), again),
    state !== 'rejected' && action('operator', t('reject'), decide(false), state === 'approved' && t('withdraw.ask', { name })));
}

async function applications(kind, title, params, memory, what) {
  const { tenant, state = 'pending' } = params;
  const page = await get(`admin/${kind}`, { tenant, state, cursor: params[kind] });
  const items = page.items.map((a) => shown(a, state));
  const firstSeen = memory[kind] ??= new Map();
  for (const a of items) firstSeen.set(keyOf(a), firstSeen.get(keyOf(a)) ?? a.applied);
  const replaced = (a) => firstSeen.get(keyOf(a)) !== a.applied;
  return card(title, table(items, [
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
    await tenantChoice(),
  ])),
  await applications('templates', t('templates'), params, memory, (a) => (a.live ? difference(a.live) : template(a))),
  await applications('signatures', t('signatures'), params, memory, (a) => h('b', {}, `【${a.name}】`)),
];
