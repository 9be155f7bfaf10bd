// Replies are read from history, which leaves them waiting for the tenant's program.

import { h } from '../lib/dom.js';
import { missingText, senderOf } from '../lib/message.js';
import { card, failure, filters, input, link, muted, table } from '../lib/parts.js';
import { periodFields } from '../lib/search.js';
import { t, time } from '../lib/text.js';
import { liveResults, textOf } from '../lib/traffic.js';

const listing = (items, none) => table(items, [
  [t('time'), (m) => time(m.created_at), 'tight'],
  [t('from'), (m) => (m.erased ? senderOf(m) : link('messages', { address: m.from }, m.from)), 'tight'],
  [t('to'), (m) => m.to, 'tight'],
  [t('text'), (m) => missingText(m, { short: true }) || [h('span', { class: 'whole' }, textOf(m)), m.incomplete && h('small', {}, t('replies.incomplete'))], 'long'],
], { key: (m) => m.id, none: none && t('replies.none') });

export const render = async ({ phone, since, until, cursor }, memory) => [
  card('', filters(t('search'), [input('phone', t('phone')), periodFields()]), muted(t('replies.about'))),
  await liveResults({ direction: 'inbound', phone, since, until, cursor }, memory, listing).catch(failure),
];
