import { get } from '../lib/api.js';
import { card, code, link, pager, table } from '../lib/parts.js';
import { t, time } from '../lib/text.js';

export const role = 'support';

const kindOf = ({ what }) => /^(tenant|channel|route|plan)\.(create|update|delete|undo)$/.exec(what)?.[1];

// A change of settings leads to the item's history, where it can be undone.
const subject = (act) => (kindOf(act) ? link(`${kindOf(act)}s`, { name: act.subject, tab: 'history' }, act.subject) : act.subject);

// Each changed field gets a line of its own.
const detail = (act) => (kindOf(act) ? act.detail?.replace(/; (?=[^\s"]+: )/g, '\n') : act.detail);

export async function render({ cursor }) {
  const page = await get('admin/audit', { cursor });
  return card('', table(page.items, [
    [t('time'), (act) => time(act.at), 'tight'],
    [t('who'), (act) => act.who],
    [t('what'), (act) => code(act.what)],
    [t('subject'), subject],
    [t('detail'), detail, 'lines'],
  ], { key: (act) => act.at }), pager(page.next));
}
