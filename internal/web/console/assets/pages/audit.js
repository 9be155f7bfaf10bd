import { get } from '../lib/api.js';
import { card, code, link, pager, table } from '../lib/parts.js';
import { t, time } from '../lib/text.js';

export const role = 'support';

// A change of settings leads to the item's history, where it can be undone.
function subject({ what, subject: name }) {
  const kind = /^(tenant|channel|route|plan)\.(create|update|delete|undo)$/.exec(what)?.[1];
  return kind ? link(`${kind}s`, { name, tab: 'history' }, name) : name;
}

export async function render({ cursor }) {
  const page = await get('admin/audit', { cursor });
  return card('', table(page.items, [
    [t('time'), (act) => time(act.at), 'tight'],
    [t('who'), (act) => act.who],
    [t('what'), (act) => code(act.what)],
    [t('subject'), subject],
    [t('detail'), (act) => act.detail, 'lines'],
  ], { key: (act) => act.at }), pager(page.next));
}
