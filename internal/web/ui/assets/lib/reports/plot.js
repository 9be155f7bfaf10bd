// A line chart of a period, drawn over the period before.

import { h, svg } from '../dom.js';
import { href, place } from '../place.js';
import { t } from '../text.js';
import { wallClock } from './periods.js';

const height = 100;

// scaleOf gives round values for the bottom and the top. Rates are near 100%, so their scale need not begin at 0.
function scaleOf(values, isRate) {
  if (isRate) return [Math.min(0.9, Math.floor(Math.min(...values) * 10) / 10), 1];
  const round = (n) => n && [1, 2, 4, 6, 8, 10].map((times) => times * 10 ** Math.floor(Math.log10(n))).find((each) => each >= n);
  const [bottom, top] = [0 - round(-Math.min(0, ...values)), round(Math.max(0, ...values))];
  // A top of 1 would mark half a message.
  return [bottom, bottom === top || top === 1 ? 2 : top];
}

// valuesOf has a value for each step, and none for a step that is yet to come.
function valuesOf({ starts, items }, read, now) {
  const byStart = new Map(items.map((item) => [Date.parse(item.at), item]));
  return starts.map(Date.parse).map((at) => (at < Date.parse(now) ? read(byStart.get(at)) : undefined));
}

// shortSteps are the hours that the period's ends cut short, and the step that is under way.
const shortSteps = ({ starts, step, until }, now) => [
  ...step === 'hour' && !wallClock(until).endsWith(':00') ? [0, starts.length - 1] : [],
  Date.parse(until) >= Date.parse(now) && starts.findLastIndex((at) => Date.parse(at) < Date.parse(now)),
];

// A step with no value breaks the line, and so does one of those that are apart.
const pathOf = (values, y, apart) => values.map((value, i) => {
  const joined = values[i - 1] != null && !apart.includes(i) && !apart.includes(i - 1);
  return value == null ? '' : joined ? `L${i + 0.5} ${y(value)}` : `M${i + 0.5} ${y(value)}h0`;
}).join('');

// dotsOf keeps the steps of a path that no line joins.
const dotsOf = (path) => path.match(/M[^ML]+(?=M|$)/g)?.join('');

// Pointing at a step gives its figures, and a day leads to its hours.
function stepTargets({ starts, step }, lines, write) {
  const figures = (i) => lines.map(({ label, current, previous }) =>
    `${label}: ${write(current[i])} (${t('reports.before', { value: write(previous[i]) })})`);
  return starts.map((at, i) => {
    const day = at.slice(0, 10);
    return svg('a', { href: step === 'day' && href('reports', { ...place().params, period: 'chosen', first_day: day, last_day: day }), tabindex: -1 },
      svg('rect', { x: i, width: 1, height }, svg('title', {}, [step === 'day' ? day : wallClock(at), ...figures(i)].join('\n'))));
  });
}

// plot's measures are {label, tone, read}. read gives the value of a step's figures, which are undefined where there was no traffic.
export function plot(series, now, measures, { write, isRate, isSum }) {
  const lines = measures.map((each) => ({ ...each, current: valuesOf(series, each.read, now), previous: valuesOf(series.previous, each.read, now) }));
  const [bottom, top] = scaleOf(lines.flatMap(({ current, previous }) => [...current, ...previous]).filter((value) => value != null), isRate);
  const y = (value) => (height * (top - value) / (top - bottom)).toFixed(1);
  // The sum of a short step would look like a fall, so it is drawn as a dot.
  const path = (values, period) => pathOf(values, y, isSum ? shortSteps(period, now) : []);
  const { starts, step } = series;
  const tick = (at) => h('span', {}, { day: at.slice(0, 10), hour: wallClock(at).slice(5), minute: wallClock(at).slice(11) }[step]);
  return h('div', { class: 'plot' },
    h('div', { class: 'scale' }, [top, (top + bottom) / 2, bottom].map((value) => h('span', {}, write(value)))),
    svg('svg', { viewBox: `0 0 ${starts.length} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
      svg('path', { class: 'rules', d: [0, height / 2, height].map((level) => `M0 ${level}H${starts.length}`).join('') }),
      lines.map(({ tone, previous }) => svg('path', { class: `previous ${tone}`, d: path(previous.slice(0, starts.length), series.previous) })),
      lines.map(({ tone, current }) => [
        svg('path', { class: tone, d: path(current, series) }),
        svg('path', { class: `dots ${tone}`, d: dotsOf(path(current, series)) }),
      ]),
      stepTargets(series, lines, write)),
    h('div', { class: 'axis' }, [...new Set([starts[0], starts[starts.length >> 1], starts.at(-1)])].map(tick)));
}
