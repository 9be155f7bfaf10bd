import { get } from '../lib/api.js';
import { card, code, pager, table } from '../lib/parts.js';
import { t, time } from '../lib/text.js';

export const role = 'support';

export async function render({ cursor }) {
  const page = await get('admin/audit', { cursor });
  return card('', table(page.items, [
    [t('time'), (act) => time(act.at), 'tight'],
    [t('who'), (act) => act.who],
    [t('what'), (act) => code(act.what)],
    [t('subject'), (act) => act.subject],
    [t('detail'), (act) => act.detail],
  ], { key: (act) => act.at }), pager(page.next));
}
