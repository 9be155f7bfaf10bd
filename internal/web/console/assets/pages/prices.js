import { action } from '../lib/actions.js';
import { get, may, send, upload } from '../lib/api.js';
import { h, keyed } from '../lib/dom.js';
import { examine, fileForm, notationFields } from '../lib/examine.js';
import { badLines, checkbox, counts, encodingChoice, fileField, leftOut, sheetChoice } from '../lib/files.js';
import { badge, card, failure, filters, firstOf, input, muted, notice, pager, row, select, table } from '../lib/parts.js';
import { number, t, time, word } from '../lib/text.js';

export const every = 10_000;

const shownRows = 50;
const mostOwners = 200;

const destination = ({ prefix, network, name, country, carrier }) =>
  (prefix ? `+${prefix}` : [network, name && word(name), country, carrier].filter(Boolean).join(' · ') || t('prices.everywhere'));

const networksFile = {
  counts: ['added', 'changed', 'removed', 'unchanged'],
  fields: () => [],
  columns: () => [[t('prices.prefix'), destination], [t('prices.old'), (c) => c.old ?? '–'], [t('prices.new'), (c) => c.new ?? '–']],
};

const pricesFile = {
  counts: ['added', 'raised', 'lowered', 'removed', 'unchanged', 'rounded', 'unmatched'],
  fields: () => [
    input('from', t('prices.from'), { size: 16, placeholder: t('prices.as_file') }),
    input('price_column', t('prices.column'), { size: 12 }),
    notationFields(),
  ],
  columns: () => [
    [t('prices.destination'), destination], [t('prices.change'), (c) => badge(c.effect)],
    [t('prices.old'), (c) => c.old ?? '–', 'number'], [t('prices.new'), (c) => c.new ?? '–', 'number'], [t('prices.from'), (c) => time(c.from)],
  ],
};

const previewer = (path, kind, memory) => async ({ file, ...chosen }) =>
  await examine(`${path}/preview`, kind === pricesFile ? { ...chosen, name: file.name } : chosen, file, memory) && t('prices.previewed');

const importForm = (path, kind, memory) => fileForm(memory,
  fileField(t('prices.file')), sheetChoice(memory), encodingChoice(), kind.fields(), checkbox('partial', t('prices.partial')),
  action('operator', t('prices.preview'), previewer(path, kind, memory)));

const refusal = (problem) => [
  notice('bad', problem.code === 'ambiguous' && [t(`prices.settle.${problem.field}`), ' '], problem.detail), badLines(problem),
];

function previewOf(path, kind, memory) {
  const { body, options, report } = memory.result;
  const store = async () => {
    const { applied } = await upload(`${path}/import`, { ...options, version: report.version, skip_bad: report.bad_count > 0 && 'true' }, body);
    memory.result = null;
    return t(applied ? 'prices.imported' : 'prices.same');
  };
  const question = [report.removed && t('prices.removed', { n: number(report.removed) }), counts(report, 'lists', ['bad_count'])].filter(Boolean).join(' ');
  const { shown, more } = firstOf(report.changes, shownRows, memory.result);
  const total = report.added + report.removed + (report.changed ?? report.raised + report.lowered);
  return [
    notice(question || report.unmatched ? 'warn' : 'good', counts(report, 'prices', kind.counts, 'unchanged'), ' ', counts(report, 'lists', leftOut)),
    report.list && h('p', { class: 'muted' }, t('prices.read', { column: report.price_column, currency: report.list.currency, time: time(report.list.from) })),
    badLines(report),
    row(report.differs ? action('operator', t('prices.import'), store, question && `${question} ${t('prices.import.ask')}`) : muted(t('prices.same'))),
    shown.length > 0 && table(shown, kind.columns()),
    more ?? (total > shown.length && muted(t('prices.first_changes', { n: number(shown.length), total: number(total) }))),
  ];
}

// The key gives each owner a form of its own, so that one's file is not left under another's name.
const importer = (title, path, kind, memory) => may('operator') && keyed(path, card(t('prices.import_for', { title }),
  importForm(path, kind, memory), memory.problem && refusal(memory.problem), memory.result && previewOf(path, kind, memory)));

async function networksView({ search = '' }, memory) {
  const path = 'admin/networks';
  const { items, prefixes, by, imported } = await get(path);
  const found = items.filter((each) => `${each.network} ${each.carrier}`.toLowerCase().includes(search.toLowerCase()));
  const { shown, more } = firstOf(found, shownRows, memory);
  return [
    importer(t('prices.networks'), path, networksFile, memory),
    card(t('prices.networks'),
      prefixes > 0 && row(muted(t('prices.networks.about', { n: number(prefixes), by, time: time(imported) })),
        action('operator', t('remove'), () => send('DELETE', path), t('prices.networks.remove.ask'))),
      table(shown, [
        [t('prices.network'), (each) => each.network ?? '–'], [t('prices.carrier'), (each) => word(each.carrier ?? '–')],
        [t('prices.prefixes'), (each) => number(each.prefixes), 'number'],
      ], { none: prefixes ? undefined : t('prices.networks.none') }), more),
  ];
}

const titleOf = ({ kind, name }) => `${t(kind)} ${name}`;

async function ownerView(owner, { search, cursor }, memory) {
  const path = `admin/prices/${owner.kind}/${encodeURIComponent(owner.name)}`;
  const page = await get(path, { search, cursor, limit: shownRows });
  const withdraw = (list) => action('operator', t('prices.withdraw'), () => send('DELETE', `${path}/lists/${list.id}`),
    t('prices.withdraw.ask', { name: list.name ?? list.id, title: titleOf(owner) }));
  return [
    importer(titleOf(owner), path, pricesFile, memory),
    card(t('prices.lists'), table(owner.lists, [
      [t('list'), (list) => [list.name ?? list.id, list.partial && [' ', muted(word('partial'))]]],
      [t('state'), (list) => badge(list.state)],
      [t('prices.from'), (list) => time(list.from)],
      [t('prices.prices'), (list) => number(list.prices), 'number'],
      [t('who'), (list) => [list.by, h('small', {}, time(list.imported))]],
      ['', withdraw, 'controls'],
    ], { key: (list) => list.id, none: t('prices.lists.none') }), owner.configured > 0 && muted(t('prices.configured', { n: number(owner.configured) }))),
    owner.lists.length > 0 && card(t('prices.current', owner), table(page.items, [
      [t('prices.destination'), destination], [t('prices.price'), (each) => each.price || badge('removed'), 'number'], [t('prices.from'), (each) => time(each.from)],
    ]), pager(page.next)),
  ];
}

// Of many owners, the list offers those with a part of a name.
const offered = (owners, part = '') => owners.filter(({ name }) => name.toLowerCase().includes(part.toLowerCase())).slice(0, mostOwners);

export async function render(params, memory) {
  const { items: owners } = await get('admin/prices');
  const idOf = ({ kind, name }) => `${kind}/${name}`;
  const owner = owners.find((each) => idOf(each) === params.of);
  const view = () => {
    if (owner) return ownerView(owner, params, memory).catch(failure);
    return params.of ? notice('bad', t('prices.no_owner', params)) : networksView(params, memory);
  };
  return [
    card('', filters(t('show'), [
      select('of', t('prices.of'), [['', t('prices.networks')], ...offered(owners, params.owner).map((each) => [idOf(each), titleOf(each)])]),
      owners.length > mostOwners && input('owner', t('prices.find_owner')), input('search', t('search')),
    ])),
    await view(),
  ];
}
