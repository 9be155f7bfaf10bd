import { action, control } from '../lib/actions.js';
import { get, may, send, session } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, code, empty, failure, filters, firstOf, input, muted, row, table } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { now, health } from '../lib/health.js';
import { clock, number, span, t } from '../lib/text.js';

export const every = 1000;

const firstLines = 200;

const fieldsOf = (line) => Object.entries({ ...line.private, ...line.fields })
  .map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(' ');

function targetOf(path) {
  const [channel, account] = path.split('/').map((name) => name.trim());
  return { channel, account };
}

const start = (seconds) => action('support', t('trace.start', { span: span(seconds * 1000) }), async ({ account }) => {
  await send('POST', 'admin/trace', { ...targetOf(account), seconds });
  go({ account });
});

// Revealing is audited, so it is done once and the list then stands still.
function controls(target, memory) {
  const hide = () => { memory.revealed = null; };
  const reveal = async () => { memory.revealed = await get('admin/trace', { ...target, reveal: true }); };
  return may('support') && [
    action('support', t('trace.stop'), () => send('POST', 'admin/trace', { ...target, seconds: 0 }).then(hide)),
    memory.revealed ? control(t('trace.follow'), hide) : action('support', t('trace.reveal'), reveal),
  ];
}

async function lines(path, memory) {
  const target = targetOf(path);
  const { items, until } = memory.revealed ?? await get('admin/trace', target);
  const left = Date.parse(until) - now();
  const { shown, more } = firstOf(items.toReversed(), firstLines, memory);
  return card(path,
    row(controls(target, memory), left > 0 && h('b', {}, t('trace.left', { span: span(left) })),
      session.nodes.length > 1 && muted(t('figure.of_node', health.latest)),
      items[0]?.number > 1 && muted(t('trace.dropped', { n: number(items.length) }))),
    table(shown, [
      [t('time'), (line) => clock(line.at), 'tight'],
      [t('session'), (line) => line.session],
      ['PDU', (line) => h('b', {}, line.sent ? '→ ' : '← ', line.kind, line.response && ` ${t('response')}`, line.malformed && ` ${t('malformed')}`), 'tight'],
      [t('sequence'), (line) => line.seq, 'number'],
      [t('status_code'), ({ status }) => (status ? h('b', { class: 'alarm' }, `${status} (0x${status.toString(16)})`) : 0), 'number'],
      [t('id'), (line) => line.id && code(line.id)],
      [t('fields'), (line) => code(fieldsOf(line)), 'long'],
    ], { key: (line) => line.number, none: t(left > 0 ? 'trace.waiting' : 'trace.none') }),
    more && row(more));
}

export const render = async ({ account }, memory) => [
  card('',
    filters(t('show'), input('account', t('account'), { list: 'accounts', required: true, placeholder: t('trace.hint'), size: 36 }),
      { actions: [60, 600].map(start) }),
    h('datalist', { id: 'accounts' }, health.latest.channels.map((c) => c.accounts.map((a) => h('option', { value: `${c.name}/${a.name}` }))))),
  account ? await lines(account, memory).catch(failure) : empty(t('trace.choose')),
];
