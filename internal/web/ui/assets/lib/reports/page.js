// The page of delivery reports. The URL has its period, its filters, and the table's dimensions and order.

import { action } from '../actions.js';
import { download, get, session } from '../api.js';
import { h } from '../dom.js';
import { card, empty, failure, filters, muted } from '../parts.js';
import { t } from '../text.js';
import { breakdown, dimensionChoice } from './breakdown.js';
import { charts } from './charts.js';
import { periodFields, periodName, periodOf, withoutStrayDays } from './periods.js';
import { deliveryPath, filterFields, filtersOf } from './slices.js';

const mostRows = 100;

async function figures({ query, step, by, now, explain }) {
  const series = await get(deliveryPath, { ...query, step, compare: 'previous' });
  const about = h('div', { class: 'row key' },
    h('span', {}, periodName(series)), h('span', { class: 'previous' }, t('reports.before', { value: periodName(series.previous) })),
    muted(t('reports.zone', { zone: series.time_zone }), Date.parse(series.until) > Date.parse(now) && [' ', t('reports.unfinished')]));
  if (series.items.length + series.previous.items.length === 0) return [about, card('', empty(t('reports.none')))];
  const report = await get(deliveryPath, { ...query, by, compare: 'previous', limit: mostRows });
  const csv = action(session.caller.role, t('export.csv'), () => download(deliveryPath, { ...query, by, format: 'csv' }));
  return [
    about, charts(series, now), await explain?.(query).catch(failure),
    card('', h('div', { class: 'row spread' }, dimensionChoice(report), csv), breakdown(report)),
  ];
}

// reportPage takes usual, the table's dimensions when none are chosen, and optionally explain, which draws why the rate changed.
export const reportPage = ({ usual, explain }) => async (params, memory) => {
  // The plainest report tells the gateway's time and zone, and the dimensions that this reader may use.
  const { until: now, dimensions } = await get(deliveryPath);
  const period = periodOf(params, now);
  const by = (params.by?.split(',') ?? usual).filter((name) => dimensions.includes(name)).join();
  return [
    card('', filters(t('show'), [periodFields(period), await filterFields(dimensions, period.query, memory)],
      { adjust: (values) => ({ ...withoutStrayDays(values), by: params.by, sort: params.sort }) })),
    await figures({ query: { ...period.query, ...filtersOf(params) }, step: period.step, by, now, explain }).catch(failure),
  ];
};
