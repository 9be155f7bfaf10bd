import { get, may, tenants } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, card, code, failure, filters, input, link, muted, pager, row, select, table, toneOf } from '../lib/parts.js';
import { place, refresh } from '../lib/place.js';
import { clock, day, t, time, word } from '../lib/text.js';

const pageSize = 50;
const statuses = ['queued', 'sent', 'delivered', 'failed', 'expired', 'cancelled', 'unknown', 'received'];

const instant = (local) => local && new Date(local).toISOString();

const listing = (page, none) => [table(page.items, [
  [t('time'), (m) => time(m.created_at), 'tight'],
  [t('id'), ({ id }) => link('messages', { ...place().params, open: id }, code(id))],
  [t('tenant'), (m) => m.tenant],
  [t('from'), (m) => m.from],
  [t('to'), (m) => m.to],
  [t('class'), (m) => word(m.class ?? m.direction)],
  [t('channel'), (m) => m.attempts.at(-1)?.channel],
  [t('state'), (m) => badge(m.status)],
], { key: (m) => m.id, none }), pager(page.next)];

function content(m, memory) {
  if (memory.revealed) return h('blockquote', {}, m.text ?? m.data);
  const onclick = () => {
    memory.revealed = true;
    refresh();
  };
  return row(muted(t('text.hidden')), may('support') && h('button', { id: 'reveal', onclick }, t('text.reveal')));
}

const facts = (m) => h('dl', {}, [
  [t('tenant'), m.tenant], [t('from'), m.from], [t('to'), m.to], [t('class'), m.class && word(m.class)], [t('route'), m.route],
  [t('parts'), m.parts], [t('charge'), m.price && `${m.price} ${m.currency}`], [t('reference'), m.reference], [t('label'), m.label],
  [t('campaign'), m.campaign], [t('template'), m.template], [t('reason'), m.reason], [t('time'), time(m.created_at)],
  [t('send_at'), m.send_at && time(m.send_at)], [t('valid_until'), !m.final && m.valid_until && time(m.valid_until)],
].filter(([, value]) => value).map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));

const timeline = (m) => h('ol', { class: 'timeline' }, m.timeline.map(({ at, what, account, part, detail }) =>
  h('li', {}, h('i', { class: `dot ${toneOf(what)}` }), h('time', {}, day(at) !== day(m.created_at) && `${day(at)} `, clock(at)), h('b', {}, word(what)),
    muted(account, m.parts > 1 && part && ` · ${t('part', { n: part })}`), detail && code(detail))));

async function one(id, memory) {
  const m = await get(`admin/messages/${encodeURIComponent(id.trim())}`, { reveal: memory.revealed });
  return h('div', { class: 'columns even' },
    card(m.id, row(badge(m.status), m.possible_duplicate && badge('possible_duplicate')), facts(m), content(m, memory)),
    card(t('timeline'), timeline(m)));
}

async function results({ open, unclaimed, since, until, ...rest }) {
  if (unclaimed) return card(t('unclaimed'), listing(await get('admin/unclaimed', { cursor: rest.cursor, limit: pageSize })));
  return card('', listing(await get('admin/messages', { ...rest, since: instant(since), until: instant(until), limit: pageSize }), t('messages.none')));
}

// A message that is opened from the results is shown above them.
export const render = async (params, memory) => [
  card(t('search'), filters(t('search'),
    input('phone', t('phone')), input('id', t('id')), input('carrier_id', t('carrier_id')),
    input('reference', t('reference')), input('campaign', t('campaign')),
    select('tenant', t('tenant'), anyOf(await tenants())), select('status', t('state'), anyOf(statuses, word)),
    input('since', t('since'), { type: 'datetime-local' }), input('until', t('until'), { type: 'datetime-local' })),
  row(link('messages', { unclaimed: 1 }, t('unclaimed')))),
  (params.open || params.id) && await one(params.open ?? params.id, memory).catch(failure),
  !params.id && await results(params).catch(failure),
];
