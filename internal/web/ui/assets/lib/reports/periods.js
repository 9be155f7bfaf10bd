// The period of a report. The gateway writes its times with the offset of the billing time zone, whose days these are.

import { input, select } from '../parts.js';
import { t } from '../text.js';

const minute = 60_000;
const dayLength = 86_400_000;
// A longer period is drawn by the day.
const mostHourlyDays = 7;

const daysAfter = (day, n) => new Date(Date.parse(day) + n * dayLength).toISOString().slice(0, 10);
const monthOf = (day) => `${day.slice(0, 8)}01`;

// wallClock writes one of a report's times as the billing time zone has it.
export const wallClock = (at) => at.slice(0, 16).replace('T', ' ');

// lastDayBefore gives the day of the last minute before a report's time.
const lastDayBefore = (at) => new Date(Date.parse(`${at.slice(0, 16)}Z`) - minute).toISOString().slice(0, 10);

const lastHours = (hours, step) => ({ now }) => ({ since: new Date(Date.parse(now) - hours * 60 * minute).toISOString(), until: now, step });

const days = (first, last) =>
  ({ first_day: first, last_day: last, step: Date.parse(last) - Date.parse(first) < mostHourlyDays * dayLength ? 'hour' : 'day' });

const lastDays = (n) => ({ today }) => days(daysAfter(today, 1 - n), today);

const presets = {
  hour: lastHours(1, 'minute'),
  day: lastHours(24, 'hour'),
  today: lastDays(1),
  yesterday: ({ today }) => days(daysAfter(today, -1), daysAfter(today, -1)),
  week: lastDays(7),
  days30: lastDays(30),
  month: ({ today }) => days(monthOf(today), today),
  last_month: ({ today }) => days(monthOf(daysAfter(monthOf(today), -1)), daysAfter(monthOf(today), -1)),
  year: lastDays(365),
  chosen: ({ today, first_day: first, last_day: last }) => days(...[first ?? last ?? daysAfter(today, -6), last ?? today].sort()),
};

// periodOf gives the name of a page's period, its step, and the API's parameters for it. now is the end of the gateway's minute.
export function periodOf(params, now) {
  const unnamed = params.first_day || params.last_day ? 'chosen' : 'day';
  const name = Object.hasOwn(presets, params.period) ? params.period : unnamed;
  const { step, ...query } = presets[name]({ ...params, now, today: lastDayBefore(now) });
  return { name, step, query };
}

export const periodFields = ({ name, query }) => [
  select('period', t('period'), Object.keys(presets).map((each) => [each, t(`period.${each}`)]), name),
  name === 'chosen' && ['first_day', 'last_day'].map((each) => input(each, t(each), { type: 'date', value: query[each] })),
];

// withoutStrayDays drops the chosen days once a preset is chosen.
export const withoutStrayDays = (values) => (values.period === 'chosen' ? values : { ...values, first_day: '', last_day: '' });

export function periodName({ since, until }) {
  if (![since, until].every((at) => wallClock(at).endsWith('00:00'))) return `${wallClock(since)} – ${wallClock(until)}`;
  return [...new Set([since.slice(0, 10), lastDayBefore(until)])].join(' – ');
}
