import { action, form } from '../lib/actions.js';
import { get, may, tenants, upload } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, empty, failure, field, filters, input, pager, select, table } from '../lib/parts.js';
import { number, t, time, word } from '../lib/text.js';

export const role = 'support';

function editor(change, memory) {
  const apply = (verb) => async ({ numbers, file, skip_bad: skip }) => {
    const result = await change(verb, file.name ? file : numbers, skip).catch((error) => {
      memory.bad = error.problem?.bad;
      throw error;
    });
    memory.bad = result.bad;
    return t('lists.applied', { n: number(result.applied), bad: number(result.bad_count) });
  };
  return card(t('lists.change'),
    form(() => {},
      h('textarea', { name: 'numbers', rows: 6, placeholder: t('lists.hint'), 'aria-label': t('lists.hint') }),
      field(t('lists.file'), h('input', { name: 'file', type: 'file', accept: '.csv,.txt' })),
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
    ['', (each) => action('operator', t('remove'), () => change('remove', each.number), t('remove.ask', each)), 'controls'],
  ], { key: (each) => each.number }), pager(page.next)];
}

export async function render(params, memory) {
  const { list = 'blocked', tenant } = params;
  const path = `admin/lists/${encodeURIComponent(list)}`;
  const change = (verb, body, skip) => upload(`${path}/${verb}`, { tenant, skip_bad: skip }, body);
  return [
    card('', filters(t('show'),
      select('list', t('list'), ['blocked', 'opt-outs', 'ported'].map((name) => [name, word(name)])),
      select('tenant', t('tenant'), [['', t('every_tenant')], ...await tenants()]), input('number', t('lists.find')))),
    h('div', { class: 'columns' },
      card(`${word(list)} · ${tenant ?? t('every_tenant')}`,
        await contents(path, params, change).catch(failure)),
      may('operator') && editor(change, memory)),
  ];
}
