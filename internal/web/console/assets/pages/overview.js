import { session } from '../lib/api.js';
import { chart, level, meanMilliseconds, rate } from '../lib/chart.js';
import { h } from '../lib/dom.js';
import { badge, card, firstOf, link, muted, table, why } from '../lib/parts.js';
import { allTroubles, now, health } from '../lib/health.js';
import { number, span, t, word } from '../lib/text.js';
import { welcome } from '../lib/welcome.js';

export const every = 1000;

const firstTroubles = 12;

// The overview lists no more queues than this.
const mostQueues = 100;

const troublePages = {
  account_down: 'actors', account_degraded: 'actors', breaker_open: 'actors', keepalive_missing: 'actors',
  channel_paused: 'routing', channel_demoted: 'routing', channel_silent: 'routing', route_closed: 'routing', queue_slow: 'routing',
  marketing_held: 'held', events_set_aside: 'held',
};

// A fall's subject is a channel and a network, with a space between them.
function fallLine({ subject, count = 0, detail }) {
  const [, channel, network] = /^(.*?) (.*)$/.exec(subject);
  return h('li', { class: 'bad', 'data-key': `delivery_fell ${subject}` },
    h('b', {}, t('trouble.delivery_fell', { channel, network: network === '(none)' ? t('word.unknown') : network, count })), muted(detail),
    link('reports', { period: 'hour', channel, network, by: 'account,reason' }, t('look')));
}

function troubleLine({ code, critical, subject, count = 0, text, cause, detail, node }) {
  if (code === 'delivery_fell') return fallLine({ subject, count, detail });
  const page = troublePages[code];
  return h('li', { class: critical ? 'bad' : 'warn', 'data-key': `${code} ${subject}` },
    h('b', {}, t(`trouble.${code}`, { subject: code === 'overloaded' ? word(subject) : subject, count: number(count) }) ?? text), why(cause, detail),
    page && link(page, { actors: { path: subject, node }, held: { tenant: subject } }[page], t('look')));
}

function troubles(all, memory) {
  const { shown, more } = firstOf(all, firstTroubles, memory);
  return h('ul', { class: 'troubles' },
    all.length === 0 && !health.failure && h('li', { class: 'good' }, h('b', {}, t('all_well')), muted(t('all_well.detail'))),
    shown.map(troubleLine),
    more && h('li', { class: 'quiet' }, more));
}

function figures({ queued, tenants }) {
  const perSecond = (read) => number(rate(read)(health.readings.at(-1), health.readings.at(-6) ?? health.readings[0]));
  const figure = (label, value) => h('div', {}, muted(label), h('strong', {}, health.failure ? '–' : value));
  return h('section', { class: 'card figures' },
    figure(t('figure.accepted'), perSecond((r) => r.tenants.accepted)),
    figure(t('figure.delivered'), perSecond((r) => r.tenants.delivered)),
    figure(t('figure.undelivered'), perSecond((r) => r.tenants.undelivered)),
    figure(t('figure.refused'), perSecond((r) => r.tenants.refused)),
    figure(t('figure.queued'), number(queued)),
    figure(t('figure.sessions'), number(tenants.sessions)));
}

const family = (title, note, ...series) =>
  card(title, h('p', { class: 'muted' }, note), chart(series.map(([label, tone, value]) => ({ label, tone, value }))));

const families = ({ connection, reconnect }) => h('div', { class: 'families' },
  family(t('family.connection'), t('note.connection', { n: number(connection.disconnects) }),
    [t('series.bound'), 'good', level((r) => r.connection.bound)],
    [t('series.configured'), 'quiet', level((r) => r.connection.configured)],
    [t('series.login_failures'), 'bad', rate((r) => r.connection.login_failures)]),
  family(t('family.reconnect'), t('note.reconnect', { n: number(reconnect.succeeded) }),
    [t('series.in_backoff'), 'warn', level((r) => r.reconnect.in_backoff)],
    [t('series.attempts'), 'accent', rate((r) => r.reconnect.attempts)],
    [t('series.succeeded'), 'good', rate((r) => r.reconnect.succeeded)]),
  family(t('family.keepalive'), t('note.latency', { latency: meanMilliseconds((r) => r.keepalive.latency) }),
    [t('series.answered'), 'good', rate((r) => r.keepalive.answered)],
    [t('series.sent'), 'accent', rate((r) => r.keepalive.sent)],
    [t('series.timeouts'), 'bad', rate((r) => r.keepalive.timeouts)]),
  family(t('family.messages'), t('note.latency', { latency: meanMilliseconds((r) => r.messages.latency) }),
    [t('series.accepted'), 'accent', rate((r) => r.messages.accepted)],
    [t('series.refused'), 'warn', rate((r) => r.messages.refused)],
    [t('series.timeouts'), 'bad', rate((r) => r.messages.timeouts)]));

function accounts(channels) {
  const all = channels.flatMap((channel) => channel.accounts.map((account) => ({ ...account, channel, path: `${channel.name}/${account.name}` })));
  return card(t('accounts'), table(all, [
    [t('account'), ({ path }) => link('actors', { path, node: session.node }, path)],
    [t('state'), ({ state, channel }) => [badge(state), channel.paused && badge('paused')]],
    [t('series.bound'), ({ metrics: { connection } }) => `${connection.bound} / ${connection.configured}`, 'number'],
    [t('in_flight'), ({ metrics }) => number(metrics.messages.pending), 'number'],
    [word('carrier_accepted'), ({ metrics }) => number(metrics.messages.accepted), 'number'],
    [word('carrier_refused'), ({ metrics }) => number(metrics.messages.refused), 'number'],
  ], { key: ({ path }) => path }));
}

const queues = (list) => card(t('queues'), table(list, [
  [t('tenant'), (q) => q.tenant],
  [t('waits_for'), (q) => (q.route ? `${q.route} · ${word(q.class)}` : word(q.kind))],
  [t('depth'), (q) => number(q.depth), 'number'],
  [t('oldest'), (q) => span(now() - Date.parse(q.oldest)), 'number'],
], { none: t('queues.none') }), list.length === mostQueues && muted(t('queues.deepest', { n: mostQueues })));

export async function render(_, memory) {
  const firstSteps = await welcome(memory);
  const { latest } = health;
  return [
    firstSteps, troubles(allTroubles(), memory), session.nodes.length > 1 && muted(t('figure.of_node', latest)), figures(latest),
    !health.failure && families(latest.totals),
    h('div', { class: 'columns' }, accounts(latest.channels), queues(latest.queues)),
  ];
}
