// The page of one kind of item: its list, a new one, or one item under its tabs.

import { action } from '../actions.js';
import { get, may, send } from '../api.js';
import { h } from '../dom.js';
import { badge, card, filters, input, link, muted, notice, pager, row, table } from '../parts.js';
import { href } from '../place.js';
import { number, t } from '../text.js';
import { agreed, preview, settingsList } from './changes.js';
import { editor } from './editor.js';
import { history } from './history.js';
import { pathOf, settingsOf } from './items.js';
import { loadSchema } from './schema.js';

export const newLink = (kind) => may('operator') && h('a', { class: 'button', href: href(kind, { new: 1 }) }, t(`${kind}.new`));

const origin = ({ source }) => source !== 'stored' && badge(`source_${source}`);

async function list({ kind, columns, about, pageSize = 50 }, { q, cursor, deleted }) {
  const page = await get(`admin/settings/${kind}`, { q, cursor, deleted, limit: pageSize });
  const isWhole = !q && !cursor && !page.next;
  return [
    card('', h('div', { class: 'row spread' },
      filters(t('search'), input('q', t('settings.search'), { type: 'search' }), { adjust: (values) => ({ ...values, deleted }) }), newLink(kind))),
    card(deleted ? t('settings.deleted') : '', !deleted && about && muted(t(about)),
      table(page.items, [
        [t('setting.name'), (item) => [link(kind, { name: item.name }, item.name), ' ', !deleted && origin(item)]],
        ...deleted ? [] : columns(isWhole && page.items),
      ], { key: (item) => item.name, none: q || deleted ? t('nothing') : t(`${kind}.none`) }),
      h('div', { class: 'row spread' },
        row(muted(t('settings.total', { n: number(page.total) })), link(kind, { deleted: !deleted && true }, t(deleted ? 'settings.existing' : 'settings.deleted'))),
        pager(page.next))),
  ];
}

const remove = (kind, { name, version }) => async () => {
  const effect = await preview(kind, name, undefined, { delete: true });
  if (!await agreed(t('settings.delete.ask', { name }), kind, { ...effect, changes: [] }, t('settings.delete'))) return false;
  await send('DELETE', pathOf(kind, name), undefined, { version: String(version), force: effect.needs_force });
  return t('settings.removed');
};

function settings({ kind, extra }, item) {
  if (item.source !== 'file' && may('operator')) return editor(kind, item, extra);
  return card('', item.source === 'file' && notice('quiet', t('settings.in_file')), settingsList(kind, settingsOf(item), item.secrets));
}

const heading = (kind, name, ...more) =>
  h('div', { class: 'row heading' }, link(kind, {}, t('settings.all')), muted('›'), h('h2', {}, name), more);

async function one(options, params, memory) {
  const { kind, overview } = options;
  const { name } = params;
  const item = await get(pathOf(kind, name)).catch((error) => (error.problem?.status === 404 ? null : Promise.reject(error)));
  if (!item) return [heading(kind, name), notice('warn', t('settings.missing', { name })), await history(kind, name, null, params, memory)];
  const tabs = {
    ...overview && { overview: () => overview(item, params, memory) },
    settings: () => settings(options, item),
    history: () => history(kind, name, item.source, params, memory),
  };
  const current = Object.hasOwn(tabs, params.tab) ? params.tab : Object.keys(tabs)[0];
  return [
    heading(kind, name, origin(item), item.suspended && badge('suspended'),
      item.source !== 'file' && action('operator', t('settings.delete'), remove(kind, item))),
    h('div', { class: 'tabs' }, Object.keys(tabs).map((tab) => h('a', { href: href(kind, { name, tab }), 'aria-current': tab === current && 'page' }, t(`tab.${tab}`)))),
    // The key keeps what was typed for one item out of another's forms.
    h('div', { class: 'page', 'data-key': `${name} ${current}` }, await tabs[current]()),
  ];
}

// settingsPage gives a page's render. options has kind; columns, which gives the list's further columns and is
// given all the items if they are all shown; and optionally about, pageSize, overview for a first tab, and the editor's extra.
export const settingsPage = (options) => async (params, memory) => {
  const { kind, extra } = options;
  if (!params.name && !(params.new && may('operator'))) return list(options, params);
  await loadSchema();
  return params.name ? one(options, params, memory) : [heading(kind, t(`${kind}.new`)), await editor(kind, undefined, extra)];
};
