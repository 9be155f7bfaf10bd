import { action, form } from '../lib/actions.js';
import { get, may, upload } from '../lib/api.js';
import { h, keyed } from '../lib/dom.js';
import { badLines, checkbox, counts, encodingChoice, leftOut, sheetChoice } from '../lib/files.js';
import { card, empty, failure, field, filters, input, muted, notice, pager, select, table } from '../lib/parts.js';
import { refresh } from '../lib/place.js';
import { firstTenant, tenantChoice } from '../lib/tenants.js';
import { t, time, word } from '../lib/text.js';

export const role = 'support';

// scopes has the tenant last chosen for each list, which a visit to another must not change.
const scopes = new Map();

// summary accounts for every line of an upload.
const summary = (result) => counts(result, 'lists', ['applied', 'unchanged', 'still_blocked', ...leftOut], 'applied');

const outcome = (last) => [
  'applied' in last && notice(last.applied > 0 && !last.bad_count && !last.still_blocked ? 'good' : 'warn', summary(last)), badLines(last),
];

function editor(title, adder, change, memory) {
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
      field(t('lists.file'), h('input', { name: 'file', type: 'file', accept: '.csv,.tsv,.txt,.xlsx', onchange: forgetSheets })),
      sheetChoice(memory),
      encodingChoice(),
      input('phone_column', t('lists.column'), { size: 12 }),
      checkbox('skip_bad', t('lists.skip_bad')),
      action(adder, t('add'), apply('add')), action('operator', t('remove'), apply('remove'))),
    memory.last && outcome(memory.last));
}

async function contents(path, { tenant, cursor, number: typed }, change) {
  if (typed) {
    const found = await get(path, { tenant, number: typed });
    return [empty(t(found.listed ? 'lists.listed' : 'lists.not_listed', found)), found.everywhere && notice('warn', t('lists.everywhere', found))];
  }
  const page = await get(path, { tenant, cursor, limit: 50 });
  return [table(page.items, [
    [t('phone'), (each) => [each.number, each.carrier && ` · ${word(each.carrier)}`, each.network && muted(` ${each.network}`)]],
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
  if (list === 'opt-outs') memory.firstTenant ??= await firstTenant();
  const tenant = { blocked: params.tenant, 'opt-outs': params.tenant ?? memory.firstTenant }[list];
  const owner = list === 'ported' ? select('tenant', t('tenant'), [['', t('every_tenant')]], '')
    : await tenantChoice({ none: list === 'blocked' ? t('every_tenant') : null, chosen: tenant ?? '' });
  scopes.set(list, tenant);
  const adjust = (values) => (values.list === list ? values : { ...values, tenant: scopes.get(values.list) });
  const path = `admin/lists/${encodeURIComponent(list)}`;
  const change = changer(path, tenant, memory);
  const adder = list === 'blocked' ? 'support' : 'operator';
  const title = `${word(list)} · ${tenant ?? t('every_tenant')}`;
  return [
    card('', filters(t('show'), [
      select('list', t('list'), ['blocked', 'opt-outs', 'ported'].map((name) => [name, word(name)]), list),
      owner, input('number', t('lists.find')),
    ], { adjust })),
    h('div', { class: 'columns' },
      card(title, await contents(path, { ...params, tenant }, change).catch(failure)),
      // The key keeps typed numbers when the list or the tenant changes.
      may(adder) && keyed('editor', editor(title, adder, change, memory))),
  ];
}
