import { action, form } from '../lib/actions.js';
import { get, may, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, failure, field, filters, input, muted, pager, table } from '../lib/parts.js';
import { t, time } from '../lib/text.js';

export const every = 10_000;

const remove = (list, entry) => action('manage', t('remove'), () => send('DELETE', `v1/${list}/${encodeURIComponent(entry.number)}`), t(`${list}.remove.ask`, entry));

// A space does not part numbers, since people write spaces inside them.
async function add({ numbers }, element) {
  await send('POST', 'v1/opt-outs', { numbers: numbers.split(/[\n\t,;，；、]/).map((each) => each.trim()).filter(Boolean) });
  element.reset();
}

export async function render({ number, cursor, dead }) {
  const [optOuts, deadAddresses] = await Promise.all([
    get('v1/opt-outs', number ? { number } : { cursor, limit: 50 }).catch((error) => ({ error })), get('v1/dead-addresses', { cursor: dead, limit: 50 }),
  ]);
  return [
    h('div', { class: 'columns' },
      card('', muted(t('opt-outs.about')), filters(t('search'), input('number', t('phone'))), optOuts.error ? failure(optOuts.error) : table(optOuts.items, [
        [t('recipient'), (each) => each.number],
        [t('time'), (each) => [time(each.added), ' ', each.by && muted(t(`added_by.${each.by}`))]],
        ['', (each) => each.by === 'tenant' && remove('opt-outs', each), 'controls'],
      ], { key: (each) => each.number, none: t(number ? 'opt-outs.not_listed' : 'opt-outs.none', { number }) }), pager(optOuts.next)),
      may('send') && card(t('opt-outs.add'), form(null,
        field(t('opt-outs.hint'), h('textarea', { name: 'numbers', rows: 6, required: true })), action('send', t('add'), add)))),
    (deadAddresses.items.length > 0 || dead) && card(t('dead-addresses'), muted(t('dead-addresses.about')), table(deadAddresses.items, [
      [t('recipient'), (each) => each.number],
      [t('time'), (each) => time(each.added)],
      ['', (each) => remove('dead-addresses', each), 'controls'],
    ], { key: (each) => each.number }), pager(deadAddresses.next, 'dead')),
  ];
}
