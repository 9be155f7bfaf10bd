// An upload's preview and price, and the button that sends it.

import { action } from './actions.js';
import { get, may, send, session } from './api.js';
import { h } from './dom.js';
import { card, facts, figure, link, mediumName, notice, table } from './parts.js';
import { amount, millionths, money, number, t, time, word } from './text.js';
import { leftOut, skippedRows, uploadPath } from './upload.js';

const chosen = ({ choices: c = {}, preview: p }) => facts([
  [t('campaign'), p.campaign], [t('template'), c.template], [t('class'), c.class && word(c.class)], [t('medium'), c.medium && c.medium !== 'sms' && mediumName(c.medium)],
  [t('plan'), c.plan], [t('compose.subject'), c.subject], [t('label'), c.label], [t('compose.send_at'), c.send_at ? time(c.send_at) : t('compose.at_once')],
]);

const samples = ({ samples: items = [], currency }) => table(items, [
  [t('to'), (m) => m.to, 'tight'],
  [t('from'), (m) => m.from, 'tight'],
  [t('text'), (m) => h('span', { class: 'whole' }, m.text), 'long'],
  [t('parts'), (m) => m.parts, 'number'],
  [t('preview.price'), (m) => amount(m.price, currency), 'number'],
]);

export async function preview(upload, { cursor }) {
  const { id, preview: p, sent_before: sentBefore } = upload;
  const [funds, skipped] = await Promise.all([session.caller.prepaid && get('v1/balance'), skippedRows(upload, cursor)]);
  const price = amount(p.price, p.currency);
  const shortfall = funds ? millionths(p.price) - millionths(funds.balance) : 0;
  const warnings = () => [
    shortfall > 0 && notice('bad', t('preview.short', { amount: money(shortfall, p.currency) })),
    sentBefore && notice('warn', t('preview.sent_before', { campaign: sentBefore })),
    p.earlier > 0 && notice('warn', t('preview.earlier', { n: number(p.earlier), campaign: p.campaign })),
  ];
  async function start() {
    await send('POST', `${uploadPath(upload)}/send`, { version: p.version });
    return t('preview.started');
  }
  const question = () => [h('p', {}, t('preview.send.ask', { n: number(p.messages), price })), warnings()];
  return [
    card(t('preview'),
      h('div', { class: 'figures' }, figure(t('uploads.messages'), number(p.messages)), figure(t('parts'), number(p.parts)),
        figure(t('preview.total'), price), funds && figure(t('preview.balance'), amount(funds.balance, funds.currency))),
      warnings(), leftOut(p), chosen(upload),
      may('send') && h('div', { class: 'row next' }, p.messages > 0 && action('send', t('preview.send'), start, question), link('uploads', { id, edit: 1 }, t('preview.change')))),
    card(t('preview.samples'), samples(p)),
    skipped,
  ];
}
