import { action, form } from '../lib/actions.js';
import { get, may, tenants, upload } from '../lib/api.js';
import { h, keyed } from '../lib/dom.js';
import { card, empty, failure, field, filters, input, muted, notice, pager, select, table } from '../lib/parts.js';
import { refresh } from '../lib/place.js';
import { number, t, time, word } from '../lib/text.js';

export const role = 'support';

// scopes has the tenant last chosen for each list, which a visit to another must not change.
const scopes = new Map();

// summary accounts for every line of an upload.
const summary = (result) => ['applied', 'unchanged', 'still_blocked', 'repeated', 'heading_lines', 'hidden_rows', 'hidden_sheets', 'bad_count']
  .map((name) => [name, result[name]?.length ?? result[name]]).filter(([name, n]) => n || name === 'applied')
  .map(([name, n]) => t(`lists.${name}`, { n: number(n) })).join(' ');

function outcome(last) {
  const bad = last.bad ?? [];
  return [
    'applied' in last && notice(last.applied > 0 && !last.bad_count && !last.still_blocked ? 'good' : 'warn', summary(last)),
    bad.length > 0 && table(bad, [[t('line'), (each) => each.line], [t('error'), (each) => each.error]]),
    last.bad_count > bad.length && muted(t('lists.first_bad', { n: bad.length, total: number(last.bad_count) })),
  ];
}

function editor(title, change, memory) {
  const apply = (verb) => async ({ numbers, file, encoding, sheet, ...options }, element) => {
    if (file.name && numbers.trim()) throw new Error(t('lists.both'));
    const said = await change(verb, file.name ? file : numbers, file.name ? { ...options, encoding, sheet } : options);
    element.reset();
    return said;
  };
  const forgetSheets = () => {
    memory.sheets = null;
    refresh();
  };
  return card(t('lists.change', { title }),
    form(null,
      h('textarea', { name: 'numbers', rows: 6, placeholder: t('lists.hint'), 'aria-label': t('lists.hint') }),
      field(t('lists.file'), h('input', { name: 'file', type: 'file', accept: '.csv,.txt,.xlsx', onchange: forgetSheets })),
      memory.sheets && select('sheet', t('lists.sheet'), memory.sheets),
      select('encoding', t('lists.encoding'), [['', 'UTF-8'], ['gb18030', 'GBK / GB18030'], ['big5', 'Big5'], ['windows-1252', 'Windows-1252']]),
      input('phone_column', t('lists.column'), { size: 12 }),
      h('label', { class: 'check' }, h('input', { name: 'skip_bad', type: 'checkbox', value: 'true' }), t('lists.skip_bad')),
      action('operator', t('add'), apply('add')), action('operator', t('remove'), apply('remove'))),
    memory.last && outcome(memory.last));
}

async function contents(path, { tenant, cursor, number: typed }, change) {
  if (typed) {
    const found = await get(path, { tenant, number: typed });
    return [empty(t(found.listed ? 'lists.listed' : 'lists.not_listed', found)), found.everywhere && notice('warn', t('lists.everywhere', found))];
  }
  const page = await get(path, { tenant, cursor, limit: 50 });
  return [table(page.items, [
    [t('phone'), (each) => [each.number, each.carrier && ` · ${word(each.carrier)}`]],
    [t('time'), (each) => [time(each.added), ' ', each.by && muted(t(`added_by.${each.by}`))]],
    ['', (each) => action('operator', t('remove'), () => change('remove', `phone\n${each.number}`), t('remove.ask', each)), 'controls'],
  ], { key: (each) => each.number }), pager(page.next)];
}

const changer = (path, tenant, memory) => async (verb, body, options) => {
  try {
    memory.last = await upload(`${path}/${verb}`, { tenant, ...options }, body);
    memory.sheets = null;
    return summary(memory.last);
  } catch (error) {
    memory.last = error.problem;
    memory.sheets = error.problem?.sheets ?? memory.sheets;
    throw error;
  }
};

export async function render(params, memory) {
  const { list = 'blocked' } = params;
  const names = await tenants();
  const everyTenant = ['', t('every_tenant')];
  const owners = { blocked: [everyTenant, ...names], 'opt-outs': names }[list] ?? [everyTenant];
  memory.firstTenant ??= names[0];
  const tenant = { blocked: params.tenant, 'opt-outs': params.tenant ?? memory.firstTenant }[list];
  scopes.set(list, tenant);
  const adjust = (values) => (values.list === list ? values : { ...values, tenant: scopes.get(values.list) });
  const path = `admin/lists/${encodeURIComponent(list)}`;
  const change = changer(path, tenant, memory);
  const title = `${word(list)} · ${tenant ?? t('every_tenant')}`;
  return [
    card('', filters(t('show'), [
      select('list', t('list'), ['blocked', 'opt-outs', 'ported'].map((name) => [name, word(name)]), list),
      select('tenant', t('tenant'), owners, tenant ?? ''), input('number', t('lists.find')),
    ], { adjust })),
    h('div', { class: 'columns' },
      card(title, await contents(path, { ...params, tenant }, change).catch(failure)),
      // The key keeps typed numbers when the list or the tenant changes.
      may('operator') && keyed('editor', editor(title, change, memory))),
  ];
}
