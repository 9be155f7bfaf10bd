// An upload that has been sent: how many rows are submitted, and what became of their messages.

import { action } from './actions.js';
import { get, send } from './api.js';
import { progress } from './campaign.js';
import { h } from './dom.js';
import { badge, bar, card, figure, link, muted, outcomeColumns, row } from './parts.js';
import { campaignPath, campaignButtons } from './campaign-buttons.js';
import { number, t } from './text.js';
import { leftOut, skippedRows, trouble, uploadPath } from './upload.js';

function submission(upload) {
  const { state, preview, progress: done = { rows: 0 }, problem, waiting } = upload;
  return [
    row(badge(state === 'sent' ? 'submitted' : state), bar(done.rows / preview.rows, t('follow.rows', { n: number(done.rows), total: number(preview.rows) }))),
    state === 'sending' && muted(t('follow.may_close')),
    waiting && trouble({ code: waiting, detail: t('follow.waiting') }, 'warn'),
    state === 'stopped' && [trouble(problem), row(action('send', t('follow.go_on'), () => send('POST', `${uploadPath(upload)}/send`)))],
    leftOut(done),
  ];
}

export async function following(upload, { cursor }) {
  const [campaign, skipped] = await Promise.all([get(campaignPath(upload.campaign)), skippedRows(upload, cursor)]);
  return [
    card(t('follow.file'), submission(upload)),
    card(t('follow.campaign', campaign),
      row(badge(campaign.state), progress(campaign), campaign.state !== 'finished' && campaignButtons(campaign)),
      h('div', { class: 'figures' }, outcomeColumns([campaign], (c, name) => c.totals[name]).map(([label, count]) => figure(label, count(campaign)))),
      row(link('messages', { campaign: campaign.id }, t('follow.messages')))),
    skipped,
  ];
}
