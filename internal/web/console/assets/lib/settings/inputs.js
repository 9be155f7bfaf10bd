// The controls of settings that hold one value, or a list of plain ones.

import { h } from '../dom.js';
import { refresh } from '../place.js';
import { t } from '../text.js';
import { asList } from './draft.js';
import { hasLines, isListOfText, isSequence, namesChannel } from './layouts.js';
import { choiceOf, defaultOf } from './schema.js';

const mostBoxes = 8;

// What is no plain number goes as typed, for the gateway to read or to refuse by name.
const parse = (text, { type }) => (['integer', 'number'].includes(type) && /^\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : text);

function typed({ slot, faulty }, multiline, text, write, attributes) {
  const store = ({ target }) => write(target.value.trim());
  const common = { name: slot.path, autocomplete: 'off', spellcheck: 'false', 'aria-invalid': faulty && 'true', oninput: store, onchange: store, ...attributes };
  return multiline ? h('textarea', { rows: 3, ...common }, text) : h('input', { value: text, ...common });
}

// chosen's options are [value, label]. A stored value that is not among them is added.
export function chosen({ slot, faulty }, options, value = slot.get()) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, String(value)]];
  const onchange = ({ target }) => {
    slot.set(all[target.selectedIndex][0]);
    refresh();
  };
  return h('select', { name: slot.path, 'aria-invalid': faulty && 'true', onchange },
    all.map(([each, label]) => h('option', { value: String(each ?? ''), selected: each === value, 'data-key': String(each) }, label)));
}

export function unset({ schema }) {
  const usual = schema.enum?.includes(schema['x-default']) ? choiceOf(schema['x-default']) : defaultOf(schema);
  if (schema['x-default'] === 'required') return [undefined, t('settings.choose')];
  return [undefined, usual ? t('settings.default_is', { value: usual }) : t('settings.default')];
}

const box = (name, checked, change, value) =>
  h('input', { type: 'checkbox', name, value, checked, onchange: ({ target }) => change(target.checked) });

export const tick = ({ slot }) => box(slot.path, String(slot.get()) === 'true', (on) => slot.set(on || undefined));

// A secret is never given to the page. Left blank it is kept, and null removes it.
export function secret(field) {
  const { slot, form, place } = field;
  const stored = form.hasSecret(slot.path);
  const removing = slot.get() === null;
  const remove = (on) => {
    slot.set(on ? null : undefined);
    refresh();
  };
  const placeholder = stored ? t(removing ? 'secret.removing' : 'secret.kept') : t('secret.unset');
  const multiline = hasLines(place, form.protocol);
  return [
    typed(field, multiline, slot.get(), (text) => slot.set(text || undefined),
      { type: !multiline && 'password', autocomplete: 'new-password', placeholder, disabled: removing, 'data-key': String(removing) }),
    stored && h('label', { class: 'check' }, box(`remove ${slot.path}`, removing, remove), t('secret.remove')),
  ];
}

export function single(field) {
  const { slot, schema, form, place } = field;
  if (namesChannel(place) && form.channels) return chosen(field, [[undefined, t('settings.choose')], ...form.channels.map((name) => [name, name])]);
  if (schema.enum) return chosen(field, [unset(field), ...schema.enum.map((value) => [value, place === 'channels.protocol' ? value : choiceOf(value)])]);
  if (schema.type === 'boolean') return chosen(field, [unset({ schema: {} }), [true, t('yes')], [false, t('no')]]);
  const text = String(slot.get() ?? '');
  return typed(field, hasLines(place) || text.includes('\n'), text, (value) => slot.set(value ? parse(value, schema) : undefined),
    { placeholder: defaultOf(schema), inputmode: (schema.type !== 'string' || schema.format === 'money') && 'decimal' });
}

export const isBoxes = ({ schema, place }) => schema.items?.enum?.length <= mostBoxes && !isSequence(place);

export function boxes({ slot, schema }) {
  const toggle = (value) => (on) => {
    const others = asList(slot.get()).filter((each) => each !== value);
    slot.set(on ? [...others, value] : others.length > 0 ? others : undefined);
  };
  return h('div', { class: 'row boxes' }, schema.items.enum.map((value) =>
    h('label', { class: 'check' }, box(slot.path, asList(slot.get()).includes(value), toggle(value), value), choiceOf(value))));
}

// several gives the control of a list, and how to separate its items.
export function several(field) {
  const { slot, schema, place } = field;
  const items = asList(slot.get()).map(String);
  const commas = /[,，、;；\n]/;
  const lines = isListOfText(place) || items.some((item) => commas.test(item));
  const write = (text) => {
    const values = text.split(lines ? '\n' : commas).map((item) => item.trim()).filter(Boolean).map((item) => parse(item, schema.items));
    slot.set(values.length > 0 ? values : undefined);
  };
  // A textarea keeps the line ends of a column that is pasted from a spreadsheet.
  return [
    typed(field, true, items.join(lines ? '\n' : ', '), write, { placeholder: defaultOf(schema), rows: lines ? 3 : 1 }),
    t(lines ? 'settings.by_lines' : 'settings.by_commas'),
  ];
}
