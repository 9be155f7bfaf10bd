import { action, form } from '../lib/actions.js';
import { get, may, send, tenants } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, card, filters, muted, pager, select, table } from '../lib/parts.js';
import { t, time, word } from '../lib/text.js';

function controls(kind, { tenant, name, applied, state }) {
  const review = (approve) => ({ note }) => send('POST', `admin/${kind}/review`, { tenant, name, applied, approve, note });
  return may('operator') && form(() => {},
    h('input', { name: 'note', placeholder: t('note'), 'aria-label': t('note') }),
    state !== 'approved' && action('operator', t('approve'), review(true)),
    state !== 'rejected' && action('operator', t('reject'), review(false), state === 'approved' && t('withdraw.ask', { name })));
}

async function applications(kind, title, params, what) {
  const page = await get(`admin/${kind}`, { tenant: params.tenant, state: params.state ?? 'pending', cursor: params[kind] });
  return card(title, table(page.items, [
    [t('tenant'), (a) => a.tenant, 'tight'],
    [t('application'), what],
    [t('time'), (a) => time(a.applied), 'tight'],
    [t('state'), (a) => [badge(a.state), muted(a.note)]],
    ['', (a) => controls(kind, a), 'controls'],
  ], { key: (a) => `${a.tenant} ${a.name}` }), pager(page.next, kind));
}

export const render = async (params) => [
  card('', filters(t('show'),
    select('state', t('state'), ['pending', 'approved', 'rejected'].map((state) => [state, word(state)])),
    select('tenant', t('tenant'), anyOf(await tenants())))),
  await applications('templates', t('templates'), params, (a) => [h('b', {}, a.name), ' ', muted(word(a.class)), h('blockquote', {}, a.text)]),
  await applications('signatures', t('signatures'), params, (a) => h('b', {}, `【${a.name}】`)),
];
