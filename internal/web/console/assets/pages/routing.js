import { action, defaultAction, form } from '../lib/actions.js';
import { get, may, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { anyOf, badge, bar, card, code, failure, filters, input, muted, notice, pager, row, select, table, why } from '../lib/parts.js';
import { health } from '../lib/health.js';
import { tenantChoice } from '../lib/tenants.js';
import { money, number as count, percent, t, time, word } from '../lib/text.js';

export const every = 1000;

// Thousands of routes, drawn again every second, would freeze the browser.
const routesInPage = 25;

const weightPath = (route, channel) => `admin/routes/${encodeURIComponent(route)}/weights/${encodeURIComponent(channel)}`;
const setChannel = (name, verb) => send('POST', `admin/channels/${encodeURIComponent(name)}/${verb}`);

const isLastWayOut = (route, channel) => route.channels.every((c) => c.channel === channel || ['off', 'paused'].includes(c.condition));

function weightControl(route, { channel, override, configured_weight: configured }) {
  if (!may('operator')) return override ?? configured;
  const set = ({ weight }, element) => send('PUT', weightPath(route.name, channel), { weight: Number(weight) }).then(() => element.reset());
  const question = ({ weight }) => Number(weight) === 0 && isLastWayOut(route, channel) && t('weight.last.ask', { channel, route: route.name });
  return form(null,
    h('input', { name: 'weight', type: 'number', min: 0, required: true, value: override ?? configured, 'aria-label': t('weight') }),
    defaultAction('operator', t('set'), set, question));
}

function stateOf({ channel, condition }) {
  const state = health.latest.channels.find(({ name }) => name === channel)?.state;
  return [state && badge(state), condition !== 'active' && badge(condition)];
}

const shareOf = (share, tier) => [percent(share), tier > 1 && muted(' ', t('tier', { n: tier }))];

const routeCard = (route) => card(t('route.name', { name: route.name, strategy: word(route.strategy) }), table(route.channels, [
  [t('channel'), (c) => c.channel],
  [t('state'), stateOf],
  [t('share.configured'), (c) => shareOf(c.configured_share, c.configured_tier), 'number'],
  [t('share.effective'), (c) => shareOf(c.share, c.tier), 'number'],
  [t('share.actual'), (c) => bar(c.actual_share, percent(c.actual_share))],
  [t('delivery_rate'), (c) => percent(c.delivery_rate), 'number'],
  [t('weight'), (c) => weightControl(route, c), 'controls'],
], { key: (c) => c.channel }));

function routeCards(all, query = '', cursor = '') {
  if (all.length <= routesInPage) return all.map(routeCard);
  const found = all.filter(({ name }) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const first = Math.max(0, found.findIndex(({ name }) => name === cursor));
  return [
    card(t('page.routes'), filters(t('search'), input('q', t('settings.search'), { type: 'search' })),
      h('div', { class: 'row spread' }, muted(t('settings.total', { n: count(found.length) })), pager(found[first + routesInPage]?.name))),
    found.slice(first, first + routesInPage).map(routeCard),
  ];
}

const channels = () => card(t('channels'), table(health.latest.channels, [
  [t('channel'), (c) => [c.name, ' ', muted(c.protocol)]],
  [t('state'), (c) => [badge(c.state), c.paused && badge('paused')]],
  ['', ({ name, paused }) => (paused ? action('operator', t('resume'), () => setChannel(name, 'resume'))
    : action('operator', t('pause'), () => setChannel(name, 'pause'), t('pause.ask', { name }))), 'controls'],
], { key: (c) => c.name }));

const overrides = ({ items }) => card(t('overrides'), table(items, [
  [t('channel'), (o) => o.channel],
  [t('override'), (o) => (o.paused ? badge('paused') : t('override.weight', o))],
  [t('who'), (o) => [o.by, h('small', {}, time(o.at))]],
  ['', (o) => action('operator', t('clear'), () => (o.paused ? setChannel(o.channel, 'resume') : send('DELETE', weightPath(o.route, o.channel)))), 'controls'],
], { key: (o) => `${o.channel} ${o.route}`, none: t('overrides.none') }));

function verdict({ refusal, wait, route }) {
  if (refusal) return notice('bad', h('b', {}, t('explain.refused', refusal)), ' ', why(refusal.code, refusal.detail));
  if (wait) return notice('warn', h('b', {}, t('explain.waits', route)), ' ', why(wait.cause), wait.until && t('explain.until', { time: time(wait.until) }));
  return notice('good', h('b', {}, t('explain.leaves', route)));
}

const rewrites = (changes) => table(changes, [
  [t('rewrite.rule'), (c) => [t(c.scope), ` ${c.of ?? ''} `, muted(c.name ?? `#${c.rule}`)]],
  [t('rewrite.field'), (c) => t(c.field) ?? c.field.toUpperCase()],
  [t('rewrite.before'), (c) => c.before && code(c.before)],
  [t('rewrite.after'), (c) => c.after && code(c.after)],
]);

const explanation = ({ number, country, network, carrier, price, currency, ported, province, route, refusal, wait, skipped = [], accounts = [], rewrites: changes }) => [
  number && row(code(number), muted([country, carrier && word(carrier), network, ported && word('ported'), province].filter(Boolean).join(' · '))),
  verdict({ refusal, wait, route }),
  price && h('p', { class: 'muted' }, t('explain.price', { price: money(price, currency) })),
  skipped.map((skip) => h('p', { class: 'muted' }, t('explain.skipped', skip))),
  changes && rewrites(changes),
  route && table(route.channels, [
    [t('channel'), (c) => c.channel],
    [t('state'), (c) => badge(c.condition)],
    [t('explain.share'), (c) => shareOf(c.share, c.tier)],
    [t('cost'), (c) => (c.cost == null ? '–' : money(c.cost, c.currency)), 'number'],
    [t('explain.accounts'), (c) => accounts.filter((a) => a.channel === c.channel && a.eligible).map((a) => a.account).join(', ') || '–'],
  ]),
];

export async function render({ q, cursor, ...params }) {
  const [routes, overridden, tenants, explained] = await Promise.all([
    get('admin/routes'), get('admin/overrides', { limit: 1000 }), tenantChoice(),
    params.to && get('admin/route', params).then(explanation, failure),
  ]);
  return [
    h('div', { class: 'columns reverse' }, channels(), overrides(overridden)),
    routeCards(routes.items, q, cursor),
    card(t('explain'), filters(t('explain.go'), [
      input('to', t('phone'), { required: true }), tenants,
      select('class', t('class'), anyOf(['otp', 'transactional', 'marketing'], word)), input('from', t('from')),
      input('channel', t('channel')), input('campaign', t('campaign')), input('text', t('text')),
    ]), explained),
  ];
}
