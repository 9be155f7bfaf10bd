// The pieces that pages are made of.

import { form } from './actions.js';
import { h } from './dom.js';
import { go, href, place } from './place.js';
import { t, word } from './text.js';

const tones = Object.entries({
  good: 'up bound listening running active delivered approved received carrier_accepted',
  warn: 'degraded connecting logging_in draining logging_out closing paused probing recovering pending queued unknown',
  bad: 'down backoff unreachable open demoted failed expired rejected carrier_refused',
}).flatMap(([tone, states]) => states.split(' ').map((state) => [state, tone]));

export const toneOf = (state) => tones.find(([name]) => name === state)?.[1] ?? 'quiet';

export const badge = (state, count) => h('span', { class: `badge ${toneOf(state)}`, 'data-state': state }, count && `${count} `, word(state));

export const muted = (...children) => h('span', { class: 'muted' }, children);

export const code = (text) => h('code', {}, text);

export const link = (page, params, ...children) => h('a', { href: href(page, params) }, children);

export const row = (...children) => h('div', { class: 'row' }, children);

export const card = (title, ...children) =>
  h('section', { class: 'card', 'data-key': title }, title && h('h2', {}, title), children);

export const empty = (text) => h('p', { class: 'empty' }, text);

export const failure = ({ message }) => h('p', { class: 'notice bad' }, message);

export const bar = (fraction, label) =>
  h('span', { class: 'bar' }, h('progress', { value: fraction || 0, max: 1 }), label);

// table's columns are [heading, cell of an item, class].
export function table(items, columns, { key, none = t('nothing') } = {}) {
  if (items.length === 0) return empty(none);
  return h('div', { class: 'scroll' }, h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([heading, , style]) => h('th', { class: style }, heading)))),
    h('tbody', {}, items.map((item) => h('tr', { 'data-key': key?.(item) },
      columns.map(([, cell, style]) => h('td', { class: style }, cell(item))))))));
}

export const field = (label, control) => h('label', { class: 'field' }, label, control);

export const input = (name, label, attributes = {}) =>
  field(label, h('input', { name, value: place().params[name], autocomplete: 'off', ...attributes }));

// select's options are values, or [value, label].
export const select = (name, label, options, chosen = place().params[name]) => field(label, h('select', { name },
  options.map((option) => {
    const [value, text = value] = [option].flat();
    return h('option', { value, selected: value === chosen }, text);
  })));

export const anyOf = (values, label = (value) => value) => [['', t('any')], ...values.map((value) => [value, label(value)])];

export const submit = (label) => h('button', { class: 'primary' }, label);

// filters is a form whose values become the page's parameters. A choice applies at
// once, so that no button acts on something other than what is chosen.
export function filters(label, ...fields) {
  const element = form(go, fields, submit(label));
  element.onchange = ({ target }) => {
    if (target.matches('select') && target.form.checkValidity()) target.form.requestSubmit();
  };
  return element;
}

export function pager(next, name = 'cursor') {
  const { page, params } = place();
  return (next || params[name]) && h('div', { class: 'row end' },
    params[name] && link(page, { ...params, [name]: '' }, t('page.first')),
    next && link(page, { ...params, [name]: next }, t('page.next')));
}
