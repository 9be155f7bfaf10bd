import { action } from '../lib/actions.js';
import { get, may, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, code, empty, failure, filters, input, muted, row, table } from '../lib/parts.js';
import { refresh } from '../lib/place.js';
import { now, pulse } from '../lib/pulse.js';
import { clock, span, t } from '../lib/text.js';

export const live = true;

const mostLines = 200;

const fieldsOf = (line) => Object.entries({ ...line.private, ...line.fields })
  .map(([name, value]) => [muted(`${name}=`), `${JSON.stringify(value)} `]);

// Revealing is audited, so it is done once and the list then stands still.
function controls(target, memory) {
  const trace = (seconds) => async () => {
    const { until } = await (await send('POST', 'admin/trace', { ...target, seconds })).json();
    Object.assign(memory, { until: Date.parse(until), revealed: null });
  };
  const reveal = async () => { memory.revealed = await get('admin/trace', { ...target, reveal: true }); };
  const follow = () => {
    memory.revealed = null;
    refresh();
  };
  return row(
    [60, 600].map((seconds) => action('support', t('trace.start', { span: span(seconds * 1000) }), trace(seconds))),
    action('support', t('trace.stop'), trace(0)),
    memory.revealed ? h('button', { onclick: follow }, t('trace.follow')) : action('support', t('trace.reveal'), reveal),
    memory.until > now() && h('b', {}, t('trace.left', { span: span(memory.until - now()) })));
}

async function lines(path, memory) {
  const [channel, account] = path.split('/');
  const { items } = memory.revealed ?? await get('admin/trace', { channel, account });
  return card(path, may('support') && controls({ channel, account }, memory), table(items.slice(-mostLines).reverse(), [
    [t('time'), (line) => clock(line.at), 'tight'],
    [t('session'), (line) => line.session],
    ['PDU', (line) => h('b', {}, line.sent ? '→ ' : '← ', line.kind, line.response && ` ${t('response')}`, line.malformed && ` ${t('malformed')}`), 'tight'],
    [t('sequence'), (line) => line.seq, 'number'],
    [t('status_code'), ({ status }) => (status ? h('b', { class: 'alarm' }, `${status} (0x${status.toString(16)})`) : 0), 'number'],
    [t('id'), (line) => code(line.id), 'tight'],
    [t('fields'), (line) => code(fieldsOf(line))],
  ], { key: (line) => line.number, none: t('trace.none') }));
}

export const render = async ({ account }, memory) => [
  card('', filters(t('show'), input('account', t('account'), { list: 'accounts', required: true, placeholder: t('trace.hint'), size: 36 })),
    h('datalist', { id: 'accounts' }, pulse.latest?.channels.map((c) => c.accounts.map((a) => h('option', { value: `${c.name}/${a.name}` }))))),
  account ? await lines(account, memory).catch(failure) : empty(t('trace.choose')),
];
