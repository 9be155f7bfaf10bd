import { action } from '../lib/actions.js';
import { get, send, session } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, card, filters, input, link, muted, row, select, table, toneOf, why } from '../lib/parts.js';
import { refresh } from '../lib/place.js';
import { now } from '../lib/health.js';
import { fraction, number, span, t, time, word } from '../lib/text.js';

export const every = 1000;

const pageSize = 25;
// In a larger tree, accounts that are well start folded.
const smallTree = 80;

const sizeOf = (actor) => (actor.children ?? []).reduce((sum, child) => sum + sizeOf(child), 1);

// linesOf flattens the unfolded part of a tree.
function linesOf(actor, depth, node, view) {
  const isNode = actor.kind === 'node';
  const line = { actor, depth, node: isNode ? actor.name : node, path: isNode ? '' : actor.path };
  const children = actor.children ?? [];
  line.key = `${line.node} ${line.path}`;
  const usual = actor.kind !== 'session' && (actor.kind !== 'account' || view.small || depth === 0 || toneOf(actor.state) !== 'good');
  line.open = view.folds.get(line.key) ?? usual;
  line.foldable = children.length > 0 || actor.history?.length > 0;
  if (!line.open) return [line];
  const hidden = actor.child_total - children.length;
  return [
    line,
    (actor.history ?? []).toReversed().map((failure) => ({ failure, depth: depth + 1, key: `${line.key} ${failure.at}` })),
    children.map((child) => linesOf(child, depth + 1, line.node, view)),
    depth > 0 && hidden > 0 ? { ...line, actor: null, hidden, depth: depth + 1, key: `${line.key} more` } : [],
  ].flat(Infinity);
}

function nameCell({ actor, failure, hidden, depth, node, path, key, open, foldable }, folds) {
  const onclick = () => {
    folds.set(key, !open);
    refresh();
  };
  return h('span', { class: `branch depth-${depth}` },
    failure && muted(time(failure.at)),
    hidden && link('actors', { node, path, offset: pageSize }, t('more', { n: number(hidden) })),
    actor && [
      h('button', { class: 'fold', onclick, disabled: !foldable, 'aria-expanded': String(open), 'aria-label': actor.name }),
      actor.child_total > 0 ? link('actors', { node, path }, actor.name) : actor.name,
      muted(word(actor.kind === 'channel' && actor.direction === 'inbound' ? 'listener' : actor.kind), actor.kind === 'channel' && ` · ${actor.protocol}`),
    ]);
}

function detailCell({ actor, failure, node, path }) {
  if (failure) return why(failure.cause ?? failure.reason, failure.error);
  if (!actor) return null;
  const wait = Date.parse(actor.next_retry) - now();
  return row(
    Object.entries(actor.child_states ?? {}).sort().map(([state, count]) =>
      link('actors', actor.kind === 'cluster' ? {} : { node, path, state }, badge(state, number(count)))),
    actor.rate > 0 && muted(t('rate_allowed', { n: fraction(actor.rate) })),
    actor.breaker && actor.breaker !== 'closed' && h('b', {}, t('breaker', { state: word(actor.breaker) })),
    actor.state === 'backoff' && actor.next_retry && h('b', { class: 'alarm' }, t('retry_in', { span: span(wait) })),
    now() - Date.parse(actor.busy_since) > 2000 && h('b', {}, t('busy_for', { span: span(now() - Date.parse(actor.busy_since)) })),
    toneOf(actor.state) === 'good' ? muted(actor.peer) : why(actor.last_cause, actor.last_error));
}

const restart = ({ actor, node, path }) => actor?.kind === 'session' &&
  action('operator', t('restart'), () => send('POST', 'admin/sessions/restart', { path }, { node }), t('restart.ask', { path }));

const lanes = (box) => box && Object.values(box).some(Boolean) && `${box.control} · ${box.otp} · ${box.transactional} · ${box.marketing}`;

// finder narrows the children of the top actor.
function finder({ path, node, name, state }, top) {
  const states = new Set([...Object.keys(top.child_states ?? {}), state].filter(Boolean));
  return (name || state || top.child_total > pageSize) && filters(t('search'), [
    h('input', { type: 'hidden', name: 'path', value: path }), h('input', { type: 'hidden', name: 'node', value: node }),
    input('name', t('actor.name')), select('state', t('state'), anyOf([...states].sort(), word)),
  ]);
}

function trail(params, top, offset) {
  const { path = '', node } = params;
  const names = path.split('/').filter(Boolean);
  const to = (start, label) => link('actors', { ...params, offset: start }, label);
  return h('div', { class: 'row spread' },
    row(link('actors', {}, t('whole_tree')), node && ['/', link('actors', { node }, node)],
      names.map((name, i) => ['/', link('actors', { node, path: names.slice(0, i + 1).join('/') }, name)])),
    top.child_total > pageSize && row(
      offset > 0 && to(Math.max(0, offset - pageSize), t('page.previous')),
      muted(t('page.range', { first: offset + 1, last: offset + top.children.length, total: number(top.child_total) })),
      offset + pageSize < top.child_total && to(offset + pageSize, t('page.next'))));
}

const nodes = () => card(t('nodes'), table(session.nodes, [
  [t('node'), (node) => node.name],
  [t('state'), (node) => badge((node.draining && 'draining') || (node.healthy ? 'up' : 'down'))],
  [t('address'), (node) => [muted(node.admin_url), ' ', why(null, node.consul_error)]],
  [t('configuration'), (node) => [node.config_version || t('configuration.file'), ' ', muted(node.config_error)]],
  ['', ({ name }) => action('operator', t('drain'), () => send('POST', 'admin/drain', null, { node: name }), t('drain.ask', { name })), 'controls'],
], { key: (node) => node.name }));

export async function render(params, memory) {
  const { path, node = '', name, state } = params;
  const offset = Number(params.offset ?? 0);
  const scope = session.nodes.length > 1 && !path && !node && 'cluster';
  const top = await get('debug/actors', { path, node, name, state, offset, scope, limit: pageSize });
  const folds = memory.folds ??= new Map();
  return [
    !path && nodes(),
    card('', trail(params, top, offset), finder(params, top), table(linesOf(top, 0, node, { folds, small: sizeOf(top) <= smallTree }), [
      [t('actor'), (line) => nameCell(line, folds), 'actor'],
      [t('state'), ({ actor }) => actor && badge(actor.state)],
      ['', detailCell],
      [t('window'), ({ actor }) => actor?.window && `${actor.window.used} / ${actor.window.size}`, 'number'],
      [h('abbr', { title: t('mailbox.lanes') }, t('mailbox')), ({ actor }) => muted(lanes(actor?.mailbox)), 'number'],
      [t('restarts'), ({ actor }) => actor?.restarts || '', 'number'],
      ['', restart, 'controls'],
    ], { key: (line) => line.key })),
  ];
}
