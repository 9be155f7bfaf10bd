// What the steps of an upload have in common.

import { action } from './actions.js';
import { download, get } from './api.js';
import { h } from './dom.js';
import { card, notice, pager, row, table } from './parts.js';
import { number, t } from './text.js';

export const uploadPath = ({ id }) => `v1/uploads/${encodeURIComponent(id)}`;

export const inWords = ({ code }) => t(`problem.${code}`) ?? t(`cause.${code}`);

// The gateway's own sentence is in English, and names the value at fault.
const explained = (problem) => (inWords(problem) ? [inWords(problem), h('small', {}, problem.detail)] : problem.detail);

export const trouble = (problem, tone = 'bad') => problem && notice(tone, explained(problem));

// leftOut accounts for the rows that get no message.
export function leftOut(counts) {
  const reasons = ['bad', 'excluded', 'repeated', 'already_sent', 'hidden'].filter((name) => counts[name] > 0);
  return reasons.length > 0 && notice(counts.bad > 0 ? 'warn' : 'quiet', reasons.map((name) => t(`rows.${name}`, { n: number(counts[name]) })).join(' '));
}

export async function skippedRows(upload, cursor) {
  const path = `${uploadPath(upload)}/skipped`;
  const page = await get(path, { cursor, limit: 20 });
  return (page.items.length > 0 || cursor) && card(t('skipped'),
    table(page.items, [[t('line'), (each) => each.line], [t('to'), (each) => each.to], [t('reason'), explained]]),
    pager(page.next), row(action('read', t('skipped.download'), () => download(path, { format: 'csv' }))));
}
