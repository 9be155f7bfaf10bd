import { action, defaultAction, form } from '../lib/actions.js';
import { answer, get, may, session } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { timeline } from '../lib/message.js';
import { badge, card, code, failure, input, link, muted, row, table } from '../lib/parts.js';
import { health } from '../lib/health.js';
import { withDraft } from '../lib/settings/editor.js';
import { pathOf } from '../lib/settings/items.js';
import { settingsPage } from '../lib/settings/page.js';
import { t } from '../lib/text.js';

export const every = 1000;

const running = (name) => health.latest.channels.find((channel) => channel.name === name);

const stateOf = (channel) => channel && [badge(channel.state), channel.paused && badge('paused')];

const columns = () => [
  [t('setting.protocol'), ({ summary }) => summary?.protocol],
  [t('setting.address'), ({ summary }) => summary?.address],
  [t('state'), ({ name }) => stateOf(running(name))],
];

// With no body, tryLogin tries the channel as it is saved.
async function tryLogin(name, body) {
  const { items } = await answer('POST', `${pathOf('channels', name)}/try-login`, body);
  await ask(h('div', { class: 'effect' }, table(items, [
    [t('account'), ({ account }) => account], [t('channels.login'), ({ result }) => badge(result)], [t('detail'), ({ detail }) => detail],
  ])), [[t('back')]]);
  return false;
}

const extra = (editing) => action('operator', t('channels.try'), () => withDraft(editing, tryLogin));

const accounts = (name) => card(t('accounts'),
  table(running(name)?.accounts ?? [], [
    [t('account'), (account) => link('actors', { path: `${name}/${account.name}`, node: session.node }, account.name)],
    [t('state'), ({ state }) => stateOf({ state, paused: running(name).paused })],
    [t('series.bound'), ({ metrics: { connection } }) => `${connection.bound} / ${connection.configured}`, 'number'],
  ], { key: (account) => account.name }),
  session.nodes.length > 1 && muted(t('channels.of_node', health.latest)),
  row(action('operator', t('channels.try'), () => tryLogin(name))));

async function followed(id) {
  const message = await get(`admin/messages/${id}`);
  return h('div', { 'data-key': id }, row(badge(message.status), link('messages', { id }, code(id))), timeline(message));
}

async function testMessage({ name, protocol }, memory) {
  const sendIt = async (values) => {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    memory.sent = (await answer('POST', `${pathOf('channels', name)}/test-message`, given)).id;
    return t('channels.test.sent');
  };
  return card(t('channels.test'), muted(t('channels.test.about')),
    form(null,
      input('to', t('recipient'), { required: true }), input('from', t('from'), { placeholder: t('optional'), size: 12 }),
      input('tenant', t('tenant'), { placeholder: t('optional'), size: 12 }), protocol === 'smtp' && input('subject', t('channels.test.subject')),
      input('text', t('text'), { required: true, size: 32 }),
      defaultAction('operator', t('channels.test.send'), sendIt)),
    memory.sent && await followed(memory.sent).catch(failure));
}

const overview = async (item, _, memory) => [accounts(item.name), may('operator') && await testMessage(item, memory)];

export const render = settingsPage({ kind: 'channels', columns, overview, extra });
