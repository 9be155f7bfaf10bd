// Sorts a report's table by the column whose heading was pressed. The URL has its name, after a minus for the largest first.

import { h } from '../dom.js';
import { href, place } from '../place.js';
import { language } from '../text.js';

const compare = (a, b) => (typeof a === 'string' ? a.localeCompare(b, language, { numeric: true }) : a - b);

// A column is {name, label, cell, style}, with value to sort by, and smallestFirst if a first press should sort that way.
// Rows with no value come last in either direction.
export function sortedRows(rows, columns) {
  const { sort = '' } = place().params;
  const value = columns.find(({ name }) => [name, `-${name}`].includes(sort))?.value;
  if (!value) return rows;
  const { known = [], unknown = [] } = Object.groupBy(rows, (row) => (value(row) == null ? 'unknown' : 'known'));
  return [...known.sort((a, b) => (sort.startsWith('-') ? -1 : 1) * compare(value(a), value(b))), ...unknown];
}

export function sortingHeading({ name, label, value, smallestFirst }) {
  if (!value) return label;
  const { page, params } = place();
  const [first, second] = smallestFirst ? [name, `-${name}`] : [`-${name}`, name];
  const order = (params.sort === name && 'ascending') || (params.sort === `-${name}` && 'descending');
  return h('a', { href: href(page, { ...params, sort: params.sort === first ? second : first }), 'data-order': order, 'data-stay': true }, label);
}
