// A prepaid tenant's balance and statement.

import { action } from './actions.js';
import { download, get } from './api.js';
import { h } from './dom.js';
import { badge, card, failure, figure, filters, firstOf, input, muted, notice, table } from './parts.js';
import { place } from './place.js';
import { amount, number, t, time } from './text.js';

const firstLines = 100;

// balanceFigures takes the answer of a balance route.
export const balanceFigures = ({ balance, reserved, currency, low_balance: low, state, other_currencies: others = [] }) => [
  h('div', { class: 'figures amounts', 'data-key': 'balance' },
    figure([t('balance'), ' ', state && state !== 'ok' && badge(state)], amount(balance, currency)),
    figure(t('balance.reserved'), amount(reserved, currency)),
    Number(low) > 0 && figure(t('balance.low'), amount(low, currency)),
    others.map((other) => figure(t('balance.other'), amount(other.balance, other.currency)))),
  state === 'exhausted' && notice('warn', t('balance.exhausted')),
];

const negative = (decimal) => (decimal.startsWith('-') ? decimal.slice(1) : Number(decimal) === 0 ? decimal : `-${decimal}`);

// A day's charge follows that day's entries, and the newest line is first.
const linesOf = ({ entries, charges }) => [...entries ?? [], ...(charges ?? []).map((charge) => ({ ...charge, kind: 'charge', amount: negative(charge.amount) }))]
  .sort((a, b) => a.day.localeCompare(b.day)).reverse();

function report(statement, memory) {
  const { currency } = statement;
  const { shown, more } = firstOf(linesOf(statement), firstLines, memory);
  const total = (name, value = statement[name]) => figure(t(`statement.${name}`), amount(value, currency));
  return [
    muted(t('statement.about', statement)),
    h('div', { class: 'figures amounts small' }, total('opening_balance'), total('top_ups'), total('corrections'),
      total('charged', negative(statement.charged)), total('reserved', negative(statement.reserved)), total('closing_balance')),
    table(shown, [
      [t('day'), (line) => [line.day, line.at && h('small', {}, time(line.at))], 'tight'],
      [t('what'), (line) => t(`statement.${line.kind}`, { n: number(line.parts) }), 'tight'],
      [t('reference'), (line) => line.reference],
      [t('statement.note'), (line) => [line.note, line.author && h('small', {}, line.author)]],
      [t('statement.amount'), (line) => amount(line.amount, currency), 'number'],
    ], { key: (line) => `${line.day} ${line.reference}`, none: t('statement.none') }),
    more,
  ];
}

// statementCard shows the statement at path, for the days in the page's parameters. role may export it.
export async function statementCard(path, role, { first_day: first, last_day: last }, memory) {
  const exporter = action(role, t('export.csv'), (days) => download(path, { ...days, format: 'csv' }));
  const adjust = (days) => ({ ...place().params, ...days });
  return card(t('statement'),
    filters(t('show'), [input('first_day', t('first_day'), { type: 'date' }), input('last_day', t('last_day'), { type: 'date' })], { actions: exporter, adjust }),
    await get(path, { first_day: first, last_day: last }).then((statement) => report(statement, memory.statement ??= {}), failure));
}
