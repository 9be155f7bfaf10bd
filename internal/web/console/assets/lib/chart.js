// Small line charts of the overview's readings.

import { h, svg } from './dom.js';
import { chartSpan, health } from './health.js';
import { number, span, t } from './text.js';

const width = 300;
const height = 80;
const shortestSpan = 20_000;

// These turn a reading and the one before it into a value. A count that has
// fallen belongs to a node that restarted. One reading alone has no rate: NaN.
export const level = (read) => (reading) => read(reading);
export const rate = (read) => (reading, before) => Math.max(0, read(reading) - read(before)) * 1000 / (reading.at - before.at);

function pointsOf(value) {
  const { readings } = health;
  return readings.map((reading, i) => ({ at: reading.at, value: value(reading, readings[i - 1] ?? reading) })).slice(readings.length > 1 ? 1 : 0);
}

// meanMilliseconds is the mean of a latency over the charted time.
export function meanMilliseconds(read) {
  const [first, last] = [health.readings[0], health.readings.at(-1)].map(read);
  return last.count > first.count ? `${number((last.seconds - first.seconds) * 1000 / (last.count - first.count))} ms` : '–';
}

// chart's series are {label, tone, value}. The first is filled, and drawn on top.
// The others are drawn only once they leave zero, so that red means trouble.
export function chart(series) {
  const lines = series.map((each) => ({ ...each, points: pointsOf(each.value) }));
  const top = Math.max(1, ...lines.flatMap(({ points }) => points.map(({ value }) => value || 0)));
  const end = health.readings.at(-1).at;
  const shown = Math.min(chartSpan, Math.max(shortestSpan, end - lines[0].points[0].at));
  const x = (at) => (width * (1 - (end - at) / shown)).toFixed(1);
  const y = (value) => (height - 2 - (height - 8) * (value || 0) / top).toFixed(1);
  const path = ({ points }) => points.map(({ at, value }) => `${x(at)},${y(value)}`).join(' ');
  return [
    h('div', { class: 'axis' }, h('span', {}, t('chart.span', { span: span(shown) })), h('span', {}, t('chart.top', { n: number(top) }))),
    svg('svg', { class: 'chart', viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
      svg('polygon', { class: lines[0].tone, points: `${x(lines[0].points[0].at)},${height} ${path(lines[0])} ${width},${height}` }),
      lines.filter(({ points }, i) => i === 0 || points.some(({ value }) => value)).toReversed().map((line) => svg('polyline', { class: line.tone, points: path(line) }))),
    h('ul', { class: 'legend' }, lines.map(({ label, tone, points }) =>
      h('li', {}, h('i', { class: `dot ${tone}` }), label, h('b', {}, number(points.at(-1).value))))),
  ];
}
