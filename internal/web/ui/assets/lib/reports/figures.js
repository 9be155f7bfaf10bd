// How a report's figures are read and written.

import { h } from '../dom.js';
import { amount, fraction, language, t } from '../text.js';

const signed = new Intl.NumberFormat(language, { maximumFractionDigits: 1, signDisplay: 'exceptZero' });

// A rate that moves by less than this is shown without a colour.
const notable = 0.01;

export const seconds = (n) => (n == null ? '–' : t('span.seconds', { n: fraction(Math.round(n * 1000) / 1000) }));

const cents = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

// roundAmount keeps every digit only of an amount below one. The CSV is exact.
export const roundAmount = (decimal) => (Math.abs(decimal) < 1 ? amount(decimal, '').trim() : cents.format(decimal));

// points writes a difference between two rates.
export const points = (change) =>
  h('span', { class: `change ${Math.abs(change) < notable ? 'quiet' : change < 0 ? 'bad' : 'good'}` }, t('reports.points', { n: signed.format(change * 100) }));

export const rateChange = (rate, before) => rate != null && before != null && rate !== before && points(rate - before);

// ledgersOf names the amounts that the reader is given. A tenant has only its charge.
export const ledgersOf = ({ total }) => ('billable_parts' in total ? ['revenue', 'cost', 'margin'] : ['charge']);

export const currenciesOf = (...periods) => [...new Set(periods.flatMap(({ total }) => total.money.map(({ currency }) => currency)))];

// amountOf is undefined for a margin that cannot be known, because two currencies are involved.
export const amountOf = (figures, currency, ledger) => {
  const amounts = figures?.money.find((each) => each.currency === currency);
  return amounts ? amounts[ledger] : '0';
};
