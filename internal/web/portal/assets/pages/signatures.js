import { defaultAction, form } from '../lib/actions.js';
import { answer, get, may } from '../lib/api.js';
import { decision, deletion, reviewersNote } from '../lib/application.js';
import { h } from '../lib/dom.js';
import { card, input, muted, pager, table } from '../lib/parts.js';
import { t } from '../lib/text.js';

async function apply({ name }, element) {
  const { state } = await answer('POST', 'v1/signatures', { name });
  element.reset();
  return t(`application.${state}`);
}

export async function render({ cursor }) {
  const page = await get('v1/signatures', { cursor, limit: 50 });
  return [
    card('', muted(t('signatures.about')),
      may('manage') && form(null, input('name', t('signatures.name'), { required: true }), defaultAction('manage', t('application.apply'), apply))),
    card('', table(page.items, [
      [t('signatures.name'), (each) => h('b', {}, `【${each.name}】`)],
      [t('state'), (each) => [decision(each), reviewersNote(each)]],
      ['', (each) => deletion('signatures', each), 'controls'],
    ], { key: (each) => each.name, none: t('signatures.none') }), pager(page.next)),
  ];
}
