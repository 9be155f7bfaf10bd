import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { messageFacts, missingText, recipientOf, stateOf, statuses, timeline } from '../lib/message.js';
import { anyOf, badge, card, code, failure, filters, input, link, media, mediumName, row, said, select, table } from '../lib/parts.js';
import { place } from '../lib/place.js';
import { dimensions } from '../lib/reports/slices.js';
import { periodFields, reportFields } from '../lib/search.js';
import { t, time, word } from '../lib/text.js';
import { excerpt, liveResults } from '../lib/traffic.js';

const listing = (items, none) => table(items, [
  [t('time'), (m) => time(m.created_at), 'tight'],
  [t('id'), ({ id }) => link('messages', { ...place().params, open: id }, code(id))],
  [t('to'), (m) => [recipientOf(m), m.medium !== 'sms' && h('small', {}, mediumName(m.medium))]],
  [t('text'), excerpt, 'long'],
  [t('class'), (m) => word(m.class ?? m.direction), 'tight'],
  [t('state'), (m) => badge(m.status)],
], { key: (m) => m.id, none });

const content = (m) => missingText(m) || [(m.text || m.data) && h('blockquote', {}, m.text || m.data), said(m.bodies)];

async function one(id) {
  const path = `v1/messages/${encodeURIComponent(id)}`;
  const [{ tenant, ...m }, { items }] = await Promise.all([get(path), get(`${path}/timeline`)]);
  const cancel = m.status === 'queued' && action('send', t('message.cancel'), () => send('POST', `${path}/cancel`), t('message.cancel.ask', m));
  return h('div', { class: 'columns even' },
    card(m.id, row(stateOf(m), cancel), messageFacts(m), content(m)),
    card(t('timeline'), timeline({ ...m, timeline: items })));
}

const tenantsDimensions = dimensions.filter((name) => name !== 'tenant' && name !== 'route');

// Parameters are named one by one, since a link may have others, which the API would refuse.
function queryOf(params) {
  const names = ['address', 'status', 'reference', 'since', 'until', 'attempt_since', 'attempt_until', 'outcome', 'cursor', ...tenantsDimensions];
  return { direction: 'outbound', ...Object.fromEntries(names.map((name) => [name, params[name]])) };
}

export const render = async ({ open, id, ...params }, memory) => [
  (open || id) && await one(open ?? id).catch(failure),
  card('', filters(t('search'), [
    input('address', t('recipient')), input('id', t('id')), input('reference', t('reference')), input('campaign', t('campaign')),
    select('medium', t('medium'), anyOf(media, mediumName)),
    select('status', t('state'), anyOf(statuses.filter((name) => name !== 'received'), word)),
    periodFields(), await reportFields(memory),
  ])),
  !id && await liveResults(queryOf(params), memory, listing).catch(failure),
];
