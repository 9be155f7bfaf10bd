// The page that exports or erases one address. The address goes only in requests' bodies, and never into a URL.

import { site } from '../site.js';
import { action, form } from './actions.js';
import { answer, get, save } from './api.js';
import { h } from './dom.js';
import { badge, card, facts, input, muted } from './parts.js';
import { day, number, t, time } from './text.js';

const requestOf = ({ address, tenant }) => ({ address, tenant: tenant || undefined });

async function exportAddress(values) {
  const read = (cursor) => answer('POST', `${site.api}/export`, { ...requestOf(values), cursor });
  const { next, ...whole } = await read();
  for (let cursor = next; cursor;) {
    const page = await read(cursor);
    whole.messages.push(...page.messages);
    cursor = page.next;
  }
  // A browser lists its downloads, so the file's name leaves the address out.
  save(`address-export-${day(Date.now())}.json`, new Blob([JSON.stringify(whole, null, 2)], { type: 'application/json' }));
  return t('privacy.exported', { n: number(whole.messages.length) });
}

const consequences = () => ['goes', 'stays'].map((name) => h('p', {}, h('b', {}, t(`erase.${name}.title`)), ' ', t(`erase.${name}`)));

const question = (values) => h('div', { class: 'consequences' },
  h('h2', {}, t(values.tenant ? 'erase.ask.tenant' : 'erase.ask', values)), consequences(), h('b', {}, t('erase.final')));

const receipt = ({ id, state, tenant, requested_at: at, messages, cancelled, uploads }) => card(t('erase.receipt'),
  h('p', {}, badge(state), t(`erase.${state}`)),
  facts([
    [t('tenant'), tenant], [t('time'), time(at)], [t('erase.messages'), number(messages)],
    [t('erase.cancelled'), cancelled && number(cancelled)], [t('erase.uploads'), uploads && number(uploads)], [t('erase.id'), id],
  ]));

// privacyPage takes the roles that may export and erase, and any fields that follow the address.
export async function privacyPage(memory, { exporter, eraser, fields }) {
  if (memory.erasure?.state === 'erasing') memory.erasure = await get(`${site.api}/erasures/${memory.erasure.id}`);
  const erase = async (values, element) => {
    memory.erasure = await answer('POST', `${site.api}/erase`, requestOf(values));
    element.elements.address.value = '';
    return false;
  };
  return [
    card('', muted(t('privacy.about')), form(null,
      input('address', t('recipient'), { value: '', required: true, size: 28 }), fields,
      action(exporter, t('privacy.export'), exportAddress), action(eraser, t('erase'), erase, question))),
    memory.erasure && receipt(memory.erasure),
    card(t('erase.what'), consequences()),
  ];
}
