import { action, form } from '../lib/actions.js';
import { get, may, tenants, upload } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, empty, failure, field, filters, input, pager, select, table } from '../lib/parts.js';
import { number, t, time, word } from '../lib/text.js';

export const role = 'support';

function editor(title, change, memory) {
  const apply = (verb) => async ({ numbers, file, encoding, ...options }, element) => {
    if (file.name && numbers.trim()) throw new Error(t('lists.both'));
    const result = await change(verb, file.name ? file : numbers, { ...options, encoding: file.name && encoding }).catch((error) => {
      memory.bad = error.problem?.bad;
      throw error;
    });
    memory.bad = result.bad;
    element.reset();
    return t('lists.applied', { n: number(result.applied), bad: number(result.bad_count) });
  };
  return card(t('lists.change', { title }),
    form(() => {},
      h('textarea', { name: 'numbers', rows: 6, placeholder: t('lists.hint'), 'aria-label': t('lists.hint') }),
      field(t('lists.file'), h('input', { name: 'file', type: 'file', accept: '.csv,.txt,.xlsx' })),
      select('encoding', t('lists.encoding'), [['', 'UTF-8'], ['gb18030', 'GBK / GB18030'], ['big5', 'Big5'], ['windows-1252', 'Windows-1252']]),
      input('phone_column', t('lists.column'), { size: 12 }),
      h('label', { class: 'check' }, h('input', { name: 'skip_bad', type: 'checkbox', value: 'true' }), t('lists.skip_bad')),
      action('operator', t('add'), apply('add')), action('operator', t('remove'), apply('remove'))),
    memory.bad?.length > 0 && table(memory.bad, [[t('line'), (bad) => bad.line], [t('error'), (bad) => bad.error]]));
}

async function contents(path, { tenant, cursor, number: typed }, change) {
  if (typed) {
    const found = await get(path, { tenant, number: typed });
    return empty(found.listed ? t('lists.listed', found) : t('lists.not_listed', found));
  }
  const page = await get(path, { tenant, cursor, limit: 50 });
  return [table(page.items, [
    [t('phone'), (each) => [each.number, each.carrier && ` · ${word(each.carrier)}`]],
    [t('time'), (each) => time(each.added)],
    ['', (each) => action('operator', t('remove'), () => change('remove', `phone\n${each.number}`), t('remove.ask', each)), 'controls'],
  ], { key: (each) => each.number }), pager(page.next)];
}

export async function render(params, memory) {
  const { list = 'blocked' } = params;
  const names = await tenants();
  const owners = { blocked: [['', t('every_tenant')], ...names], 'opt-outs': names }[list] ?? [['', t('every_tenant')]];
  const tenant = { blocked: params.tenant, 'opt-outs': params.tenant ?? names[0] }[list];
  const path = `admin/lists/${encodeURIComponent(list)}`;
  const change = (verb, body, options) => upload(`${path}/${verb}`, { tenant, ...options }, body);
  const title = `${word(list)} · ${tenant ?? t('every_tenant')}`;
  return [
    card('', filters(t('show'),
      select('list', t('list'), ['blocked', 'opt-outs', 'ported'].map((name) => [name, word(name)])),
      select('tenant', t('tenant'), owners, tenant), input('number', t('lists.find')))),
    h('div', { class: 'columns' },
      card(title, await contents(path, { ...params, tenant }, change).catch(failure)),
      may('operator') && editor(title, change, memory)),
  ];
}
