// An item's versions, with what each changed, and the way back to any of them.

import { action } from '../actions.js';
import { get, send } from '../api.js';
import { confirmed } from '../dialog.js';
import { h, keyed } from '../dom.js';
import { card, empty, muted, pager } from '../parts.js';
import { t, time } from '../text.js';
import { changesTable } from './changes.js';
import { pathOf } from './items.js';

const firstChanges = 10;

// An undo that deletes what has money or waiting messages is refused with the figures, until it is forced.
const undo = (kind, name, body) => async () => {
  const path = `${pathOf(kind, name)}/undo`;
  try {
    await send('POST', path, body);
  } catch (error) {
    if (error.problem?.code !== 'needs_force') throw error;
    if (!await confirmed(error.problem.detail, t('settings.delete'))) return false;
    await send('POST', path, body, { force: true });
  }
  return t('history.undone');
};

const reversed = (changes = []) => changes.map(({ field, from, to }) => ({ field, from: to, to: from }));

function wayBack(kind, name, { version, action: what, changes }, latest) {
  if (version !== latest) {
    return what !== 'delete' && action('operator', t('history.return'), undo(kind, name, { version: latest, to: version }), t('history.return.ask', { name, version }));
  }
  const question = h('div', { class: 'effect' }, h('h2', {}, t(what === 'create' ? 'history.undo_create.ask' : 'history.undo.ask', { name })),
    changesTable(kind, reversed(changes), { whole: true }));
  return action('operator', t('history.undo'), undo(kind, name, { version }), question);
}

// history offers no way back when the file has the item.
export async function history(kind, name, source, { cursor }, memory) {
  const path = `${pathOf(kind, name)}/versions`;
  const none = (error) => (error.problem?.status === 404 ? { items: [] } : Promise.reject(error));
  const page = await get(path, { cursor, limit: 20 }).catch(none);
  if (page.items.length === 0) return card('', empty(t('history.none')));
  const latest = (cursor ? await get(path, { limit: 1 }) : page).items[0].version;
  return [page.items.map((each) => keyed(`version ${each.version}`, card('',
    h('div', { class: 'row spread' },
      h('div', {}, h('b', {}, t('history.version', each), ' · ', t(`history.${each.action}`) ?? each.action), ' ', muted(`${each.by} · ${time(each.at)}`)),
      source !== 'file' && wayBack(kind, name, each, latest)),
    each.changes?.length > 0 && changesTable(kind, each.changes, memory[each.version] ??= {}, firstChanges)))), pager(page.next)];
}
