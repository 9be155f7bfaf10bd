import { action } from '../lib/actions.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { messageFacts, missingText, recipientOf, senderOf, stateOf, statuses, timeline } from '../lib/message.js';
import { anyOf, badge, card, code, failure, filters, input, link, media, mediumName, muted, said, pager, row, select, table } from '../lib/parts.js';
import { place } from '../lib/place.js';
import { pageSize, periodFields, reportFields, searchResults } from '../lib/search.js';
import { tenantChoice } from '../lib/tenants.js';
import { t, time, word } from '../lib/text.js';

export const every = 2000;

const listing = (items, none) => table(items, [
  [t('time'), (m) => time(m.created_at), 'tight'],
  [t('id'), ({ id }) => link('messages', { ...place().params, open: id }, code(id))],
  [t('tenant'), (m) => m.tenant],
  [t('from'), senderOf],
  [t('to'), recipientOf],
  [t('class'), (m) => [word(m.class ?? m.direction), m.medium !== 'sms' && muted(` · ${mediumName(m.medium)}`)]],
  [t('channel'), (m) => m.attempts.at(-1)?.channel],
  [t('state'), (m) => badge(m.status)],
], { key: (m) => m.id, none });

const pathOf = (id) => `admin/messages/${encodeURIComponent(id.trim())}`;

// Revealing is audited, so it is done once and not at each draw.
function content(m, memory) {
  if (m.text_not_kept) return missingText(m);
  if (memory.revealed) return [h('blockquote', {}, memory.revealed.text ?? memory.revealed.data), said(memory.revealed.bodies)];
  const reveal = async () => { memory.revealed = await get(pathOf(m.id), { reveal: true }); };
  return row(muted(t('text.hidden')), action('support', t('text.reveal'), reveal));
}

async function one(id, memory) {
  const m = await get(pathOf(id));
  return h('div', { class: 'columns even' },
    card(m.id, row(stateOf(m)), messageFacts(m), content(m, memory)),
    card(t('timeline'), timeline(m)));
}

const results = ({ open, ...query }, memory) => searchResults('admin/messages', query, memory, listing);

async function unclaimed({ cursor }) {
  const page = await get('admin/unclaimed', { cursor, limit: pageSize });
  return card(t('unclaimed'), listing(page.items), pager(page.next));
}

// A message that is opened from the results is shown above them.
export const render = async (params, memory) => [
  card(t('search'), filters(t('search'), [
    input('phone', t('recipient')), select('medium', t('medium'), anyOf(media, mediumName)), input('id', t('id')), input('carrier_id', t('carrier_id')),
    input('reference', t('reference')), input('campaign', t('campaign')),
    await tenantChoice(), select('status', t('state'), anyOf(statuses, word)),
    periodFields(), await reportFields(memory),
  ]), row(link('messages', { unclaimed: 1 }, t('unclaimed')))),
  (params.open || params.id) && await one(params.open ?? params.id, memory).catch(failure),
  !params.id && await (params.unclaimed ? unclaimed : results)(params, memory).catch(failure),
];
