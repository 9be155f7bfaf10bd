// A tenant's API keys: the list, making one, and revoking one.

import { action, defaultAction, form } from './actions.js';
import { answer, get, may, send } from './api.js';
import { ask } from './dialog.js';
import { h } from './dom.js';
import { badge, card, code, input, muted, notice, select, table } from './parts.js';
import { t, time } from './text.js';

// The clipboard is there only on HTTPS and loopback. Elsewhere the value is left selected.
function copyable(label, value) {
  const text = h('code', { class: 'secret' }, value);
  const copy = async ({ currentTarget: button }) => {
    getSelection().selectAllChildren(text);
    button.textContent = await navigator.clipboard?.writeText(value).then(() => t('keys.copied'), () => null) ?? t('keys.selected');
  };
  return h('div', { class: 'copyable' }, muted(label), text, h('button', { onclick: copy }, t('keys.copy')));
}

// Escape does not close this dialog, as the key would be lost.
const showOnce = ({ api_key: key, callback_secret: secret }) => ask([
  notice('warn', t('keys.once')), copyable(t('keys.key'), key), secret && copyable(t('keys.callback_secret'), secret),
], [[t('keys.kept'), 'primary']], { closedby: 'none' });

const creator = (path) => async ({ key_name: name, scope, expires }, element) => {
  // A key lasts to the end of the day chosen.
  const made = await answer('POST', path, { name: name || undefined, scope, expires_at: expires ? new Date(`${expires}T23:59:59`).toISOString() : undefined });
  element.reset();
  await showOnce(made);
};

// keysCard lists the keys at path. role may make and revoke them, and current is the id of the one that is signed in.
export async function keysCard(path, role, current) {
  const { items } = await get(path);
  const revoke = ({ id, name }) => action(role, t('keys.revoke'), () => send('DELETE', `${path}/${encodeURIComponent(id)}`),
    t(id === current ? 'keys.revoke.own' : 'keys.revoke.ask', { name: name || id }));
  return card(t('keys'),
    table(items, [
      [t('keys.name'), (key) => [key.name, key.id === current && muted(' · ', t('keys.current')), h('small', {}, code(key.id))]],
      [t('keys.scope'), (key) => t(`keys.scope.${key.scope}`)],
      [t('keys.created'), (key) => [time(key.created_at), h('small', {}, key.created_by)]],
      [t('keys.expires'), (key) => (key.expires_at ? [time(key.expires_at), ' ', key.expired && badge('expired')] : muted(t('keys.never')))],
      [t('keys.last_used'), (key) => (key.last_used_at ? time(key.last_used_at) : muted(t('keys.unused')))],
      ['', revoke, 'controls'],
    ], { key: (key) => key.id, none: t('keys.none') }),
    may(role) && form(null,
      input('key_name', t('keys.name'), { placeholder: t('optional') }),
      select('scope', t('keys.scope'), ['manage', 'send', 'read'].map((scope) => [scope, t(`keys.scope.${scope}`)])),
      input('expires', t('keys.expires.choose'), { type: 'date' }),
      defaultAction(role, t('keys.create'), creator(path))));
}
