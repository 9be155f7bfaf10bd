// A message's facts and timeline.

import { h } from './dom.js';
import { badge, facts, mediumName, muted, toneOf, why } from './parts.js';
import { clock, day, t, time, word } from './text.js';

export const statuses = ['queued', 'sent', 'delivered', 'failed', 'expired', 'cancelled', 'unknown', 'received'];

const orErased = (m, address) => address || (m.erased && muted(t('erased')));

export const senderOf = (m) => (m.direction === 'inbound' ? orErased(m, m.from) : m.from);

export const recipientOf = (m) => orErased(m, m.to);

export const stateOf = (m) => [badge(m.status), m.possible_duplicate && badge('possible_duplicate'), m.erased && badge('erased')];

// missingText says why a message has no text, or is false if it has one.
export const missingText = (m, { short } = {}) => m.text_not_kept &&
  muted(short ? t(m.erased ? 'erased' : 'text.not_kept.short') : t(m.erased ? 'text.erased' : 'text.not_kept'));

const leftAs = ({ from, rewritten } = {}) => rewritten && [`${from} → ${rewritten.to}`, rewritten.transliterated && 'GSM', ...rewritten.tlvs ?? []].filter(Boolean).join(' · ');

const steps = (m) => h('ol', {}, m.steps.map(({ medium, to, price, charged }) =>
  h('li', {}, `${mediumName(medium)} → `, orErased(m, to), charged && muted(` · ${price} ${m.currency}`))));

const costs = (m) => m.attempts.filter((a) => a.cost).map((a) => `${a.channel} ${a.cost} ${a.cost_currency}`).join(' + ');

export const messageFacts = (m) => facts([
  [t('tenant'), m.tenant], [t('from'), senderOf(m)], [t('to'), recipientOf(m)], [t('class'), m.class && word(m.class)], [t('route'), m.route],
  [t('medium'), m.medium !== 'sms' && mediumName(m.medium)], [t('plan'), m.plan && [m.plan, steps(m)]], [t('cost'), costs(m)],
  [t('rewrite.left'), !m.erased && leftAs(m.attempts?.at(-1))],
  [t('parts'), m.parts], [t('charge'), m.price && `${m.price} ${m.currency}`], [t('reference'), m.reference], [t('label'), m.label],
  [t('campaign'), m.campaign], [t('template'), m.template], [t('reason'), why(m.cause, m.reason, m.reason_text)], [t('time'), time(m.created_at)],
  [t('send_at'), m.send_at && time(m.send_at)], [t('valid_until'), !m.final && m.valid_until && time(m.valid_until)],
]);

export const timeline = (m) => h('ol', { class: 'timeline' }, m.timeline.map(({ at, what, account, part, cause, count, detail }) =>
  h('li', {}, h('i', { class: `dot ${toneOf(what)}` }), h('time', {}, day(at) !== day(m.created_at) && `${day(at)} `, clock(at)), h('b', {}, word(what)),
    muted(account, m.parts > 1 && part && ` · ${t('part', { n: part })}`),
    why(cause, detail, what === m.status ? m.reason_text : undefined), count > 1 && muted(t('times', { n: count })))));
