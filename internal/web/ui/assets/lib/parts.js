// The pieces that pages are made of.

import { control, form } from './actions.js';
import { h } from './dom.js';
import { go, href, place } from './place.js';
import { language, number, t, word } from './text.js';

const tones = Object.entries({
  good: 'sending submitted up bound listening running active delivered approved received carrier_accepted in_effect logged_in already_bound reachable done',
  warn: 'erasing previewed degraded connecting logging_in draining logging_out closing paused probing recovering pending queued unknown held unanswered changed may_hold_link raised removed too_dear other_currency low suspended',
  bad: 'refused stopped down backoff unreachable open demoted failed expired rejected carrier_refused exhausted',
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

export const notice = (tone, ...children) => h('p', { class: `notice ${tone}` }, children);

export const failure = ({ message }) => notice('bad', message);

// why puts a cause in words, and then the error or the code as it was recorded.
export const why = (cause, recorded, sentences) => (cause || recorded) &&
  h('span', {}, cause && [sentences?.[language] ?? t(`cause.${cause}`) ?? cause, ' '], recorded && muted(code(recorded)));

// facts lists those of the [name, value] pairs that have a value.
export const facts = (pairs) => h('dl', {}, pairs.filter(([, value]) => value).map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));

export const figure = (label, ...value) => h('div', {}, muted(label), h('strong', {}, value));

export const bar = (fraction, label) =>
  h('span', { class: 'bar' }, h('progress', { value: fraction || 0, max: 1 }), label);

// A cell with a word longer than this may break anywhere. Others keep their words whole.
const longWord = /\S{25}/;

function cellOf(item, [heading, content, style]) {
  const cell = h('td', { class: style, 'data-label': heading.textContent ?? heading }, content(item));
  if (style !== 'controls' && longWord.test(cell.textContent)) cell.classList.add('long');
  return cell;
}

// table's columns are [heading, cell of an item, class].
export function table(items, columns, { key, none = t('nothing') } = {}) {
  if (items.length === 0) return empty(none);
  return h('div', { class: 'table' }, h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([heading, , style]) => h('th', { class: style }, heading)))),
    h('tbody', {}, items.map((item) => h('tr', { 'data-key': key?.(item) }, columns.map((column) => cellOf(item, column)))))));
}

// outcomeColumns are the accepted messages and what became of them, which add up.
// The rarer outcomes have a column only when some item has one.
export function outcomeColumns(items, count) {
  const rarer = ['expired', 'cancelled', 'unknown', 'unconfirmed'].filter((name) => items.some((item) => count(item, name)));
  return ['accepted', 'pending', 'delivered', 'failed', ...rarer].map((name) => [t(`outcome.${name}`), (item) => number(count(item, name)), 'number']);
}

// firstOf cuts a long list short, until the button in more is pressed.
export function firstOf(items, most, memory) {
  if (memory.whole || items.length <= most) return { shown: items };
  return { shown: items.slice(0, most), more: control(t('more', { n: number(items.length - most) }), () => { memory.whole = true; }) };
}

export const field = (label, element) => h('label', { class: 'field', 'data-key': label }, label, element);

export const input = (name, label, attributes = {}) =>
  field(label, h('input', { name, value: place().params[name], autocomplete: 'off', ...attributes }));

// select's options are values, or [value, label]. A choice that is not among them,
// such as a removed tenant in a link, is added, so that the form shows what is in force.
export function select(name, label, options, chosen = place().params[name]) {
  const pairs = options.map((option) => [option].flat());
  if (chosen && !pairs.some(([value]) => value === chosen)) pairs.push([chosen]);
  return field(label, h('select', { name },
    pairs.map(([value, text = value]) => h('option', { value, selected: value === chosen, 'data-key': value }, text))));
}

export const anyOf = (values, label = (value) => value) => [['', t('any')], ...values.map((value) => [value, label(value)])];

export const submit = (label) => h('button', { class: 'primary' }, label);

// filters is a form whose values become the page's parameters. A choice applies at
// once, so that no button acts on something other than what is chosen.
// actions are buttons that read the fields, and adjust may change the values.
export function filters(label, fields, { actions, adjust = (values) => values } = {}) {
  const element = form((values) => go(adjust(values)), fields, submit(label), actions);
  element.classList.add('filters');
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

export const media = ['sms', 'email', 'voice', 'wechat', 'push', 'inbox', 'rich'];

export const mediumName = (medium) => t(`medium.${medium}`);

// HTML is shown as its source, so that a tenant's markup never becomes a part of the page.
export const said = (bodies) => Object.entries(bodies ?? {}).sort().map(([medium, { subject, text, html, url }]) => [
  muted(mediumName(medium)), [subject, text, html, url].filter(Boolean).map((part) => h('blockquote', {}, part)),
]);
