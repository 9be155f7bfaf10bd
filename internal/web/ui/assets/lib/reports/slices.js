// The dimensions of delivery reports: the names of their values, the fields that filter by them, and the links from a slice.

import { site } from '../../site.js';
import { get } from '../api.js';
import { input, link, mediumName, select } from '../parts.js';
import { place } from '../place.js';
import { language, t, word } from '../text.js';

export const dimensions = ['tenant', 'medium', 'channel', 'account', 'route', 'country', 'network', 'province', 'class', 'template', 'campaign', 'reason'];

export const outcomes = ['delivered', 'failed', 'expired', 'unknown', 'cancelled', 'unconfirmed', 'pending'];

export const deliveryPath = `${site.api}/reports/delivery`;

// A filter asks for an empty value as none. The templates and campaigns past a tenant's daily bound are counted as other.
const none = '(none)';
const other = '(other)';

// A filter with more values than this is typed.
const mostChoices = 200;

const countries = new Intl.DisplayNames(language, { type: 'region' });

const namers = {
  medium: mediumName,
  class: word,
  country: (code) => countries.of(code),
  network: (code, { network_name: name }) => (name && name !== code ? `${word(name)} (${code})` : code),
  province: (name, slice) => slice.province_text?.[language] ?? name,
  reason: (code, slice) => slice.reason_text?.[language] ?? code,
};

export const dimensionName = (dimension) => t(`dimension.${dimension}`);

export function valueName(dimension, slice) {
  const value = slice[dimension];
  if (value === other) return t('reports.other');
  return value ? namers[dimension]?.(value, slice) ?? value : t('none');
}

// filtersOf gives the parameters that select a row's slice, or a page's.
export const filtersOf = (slice) => Object.fromEntries(dimensions.filter((name) => name in slice).map((name) => [name, slice[name] || none]));

export const narrowingLink = (slice, ...label) => link('reports', { ...place().params, add: '', ...filtersOf(slice) }, label);

// messagesLink leads to the messages behind a slice of the page's report. A search cannot find those that were counted as other.
export function messagesLink(slice, { since, until }, outcome, label) {
  const query = filtersOf({ ...place().params, ...slice });
  return !Object.values(query).includes(other) && link('messages', { ...query, outcome, attempt_since: since, attempt_until: until }, label);
}

let readersDimensions;

// ownDimensions are those that the reader may use, which any report lists.
export const ownDimensions = async () => readersDimensions ??= (await get(deliveryPath)).dimensions;

async function filterField(dimension, period, memory) {
  memory.choices ??= {};
  const { items, omitted } = memory.choices[dimension] ??= await get(deliveryPath, { ...period, by: dimension, limit: mostChoices }).catch(() => ({}));
  if (!items || omitted) return input(dimension, dimensionName(dimension));
  const choices = items.map((slice) => [slice[dimension] || none, valueName(dimension, slice)]).sort(([, a], [, b]) => a.localeCompare(b, language));
  return select(dimension, dimensionName(dimension), [['', t('any')], ...choices]);
}

// filterFields has a field for each dimension that is in use or was just asked for, with the values
// that the period has, and a choice that asks for one of the others.
export async function filterFields(allowed, period, memory) {
  const { params } = place();
  const { shown = [], spare = [] } = Object.groupBy(allowed, (name) => (params[name] || params.add === name ? 'shown' : 'spare'));
  const fields = [];
  for (const name of shown) fields.push(await filterField(name, period, memory));
  return [fields, spare.length > 0 && select('add', t('filter'), [['', t('filter.add')], ...spare.map((name) => [name, dimensionName(name)])], '')];
}
