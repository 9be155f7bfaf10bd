// The charts of a report, each under its totals.

import { h } from '../dom.js';
import { card, muted } from '../parts.js';
import { fraction, number, percent, t } from '../text.js';
import { amountOf, currenciesOf, ledgersOf, rateChange, roundAmount, seconds } from './figures.js';
import { plot } from './plot.js';

const ledgerTones = { revenue: 'accent', charge: 'accent', cost: 'warn', margin: 'good' };

const orDash = (write) => (value) => (value == null ? '–' : write(value));

function chart(series, now, title, measures, { write, writeTotal = write, isRate, isSum }) {
  const total = ({ label, tone, read }) => {
    const [current, previous] = [series, series.previous].map((period) => read(period.total));
    return h('div', {}, muted(h('i', { class: `dot ${tone}` }), label), h('strong', {}, writeTotal(current)),
      muted(t('reports.before', { value: writeTotal(previous) })), ' ', isRate && rateChange(current, previous));
  };
  return card(title, h('div', { class: 'figures totals' }, measures.map(total)), plot(series, now, measures, { write, isRate, isSum }));
}

export function charts(series, now) {
  const draw = chart.bind(null, series, now);
  const count = (name, label, tone) => ({ label, tone, read: (figures) => figures?.[name] ?? 0 });
  const gauge = (name, label, tone) => ({ label, tone, read: (figures) => figures?.[name] });
  const ledger = (currency) => (name) => ({ label: t(`ledger.${name}`), tone: ledgerTones[name], read: (figures) => amountOf(figures, currency, name) });
  return h('div', { class: 'columns even charts' },
    draw(t('delivery_rate'), [gauge('delivery_rate', t('reports.of_settled'), 'good')], { write: percent, isRate: true }),
    draw(t('reports.volume'), [count('attempts', t('reports.attempts'), 'accent'), count('delivered', t('outcome.delivered'), 'good'), count('failed', t('outcome.failed'), 'bad')],
      { write: orDash(number), isSum: true }),
    draw(t('reports.time'), [gauge('p50_seconds', t('reports.p50'), 'accent'), gauge('p95_seconds', t('reports.p95'), 'warn')], { write: seconds }),
    currenciesOf(series, series.previous).map((currency) => draw(t('reports.money', { currency }), ledgersOf(series).map(ledger(currency)),
      { write: orDash((value) => fraction(Number(value))), writeTotal: orDash(roundAmount), isSum: true })));
}
