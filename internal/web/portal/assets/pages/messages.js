import { action } from '../lib/actions.js';
import { get, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { messageFacts, statuses, timeline } from '../lib/message.js';
import { anyOf, badge, card, code, failure, filters, input, link, media, mediumName, muted, row, said, select, table } from '../lib/parts.js';
import { place } from '../lib/place.js';
import { t, time, word } from '../lib/text.js';
import { excerpt, liveResults, period } from '../lib/traffic.js';

const listing = (items, none) => table(items, [
  [t('time'), (m) => time(m.created_at), 'tight'],
  [t('id'), ({ id }) => link('messages', { ...place().params, open: id }, code(id))],
  [t('to'), (m) => [m.to, m.medium !== 'sms' && h('small', {}, mediumName(m.medium))]],
  [t('text'), excerpt, 'long'],
  [t('class'), (m) => word(m.class ?? m.direction), 'tight'],
  [t('state'), (m) => badge(m.status)],
], { key: (m) => m.id, none });

const content = (m) => (m.text_not_kept ? muted(t('text.not_kept')) : [(m.text || m.data) && h('blockquote', {}, m.text || m.data), said(m.bodies)]);

async function one(id) {
  const path = `v1/messages/${encodeURIComponent(id)}`;
  const [{ tenant, ...m }, { items }] = await Promise.all([get(path), get(`${path}/timeline`)]);
  const cancel = m.status === 'queued' && action('send', t('message.cancel'), () => send('POST', `${path}/cancel`), t('message.cancel.ask', m));
  return h('div', { class: 'columns even' },
    card(m.id, row(badge(m.status), m.possible_duplicate && badge('possible_duplicate'), cancel), messageFacts(m), content(m)),
    card(t('timeline'), timeline({ ...m, timeline: items })));
}

// Parameters are named one by one, since a link may have others, which the API would refuse.
export const render = async ({ open, id, address, medium, status, reference, campaign, since, until, cursor }, memory) => [
  (open || id) && await one(open ?? id).catch(failure),
  card('', filters(t('search'), [
    input('address', t('recipient')), input('id', t('id')), input('reference', t('reference')), input('campaign', t('campaign')),
    select('medium', t('medium'), anyOf(media, mediumName)),
    select('status', t('state'), anyOf(statuses.filter((name) => name !== 'received'), word)), period(),
  ])),
  !id && await liveResults({ direction: 'outbound', address, medium, status, reference, campaign, since, until, cursor }, memory, listing).catch(failure),
];
