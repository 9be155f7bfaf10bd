// Builds a form's sections and lists from the schema.
// A field is { slot, schema, form, place }, where place is its path from the kind, without indexes.

import { control } from '../actions.js';
import { h, keyed } from '../dom.js';
import { muted, row } from '../parts.js';
import { refresh } from '../place.js';
import { t } from '../text.js';
import { faultText } from './changes.js';
import { asList, asSection, slotOfItem, slotOfKey } from './draft.js';
import { boxes, chosen, isBoxes, secret, several, single, tick, unset } from './inputs.js';
import { layouts } from './layouts.js';
import { definition, helpOf, labelOf, optionsOf, resolve } from './schema.js';

const isWithin = (path, outer) => path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);

const faultsWithin = ({ form, slot }) => form.faults.filter(({ item, field = '' }) => !item && isWithin(field, slot.path));

const faultsAt = ({ form, slot }) => form.faults.filter(({ item, field }) => !item && field === slot.path);

const faultLines = (faults) => faults.map((fault) => h('small', { class: 'fault' }, faultText(fault)));

const help = ({ place, schema }, ...more) => h('small', {}, [helpOf(place, schema), ...more].filter(Boolean).join(' '));

function child(field, key) {
  const { form, slot, place } = field;
  let schema = resolve(field.schema.properties[key]);
  if (key === 'options' && form.kind === 'channels') schema = { ...schema, ...resolve(optionsOf(form.protocol) ?? {}) };
  // What an account leaves out is its channel's.
  const inherits = field.inherits || (place === 'channels.accounts' && key !== 'name' && key in definition('Channel').properties);
  if (inherits) schema = { ...schema, 'x-default': "the channel's" };
  return { form, schema, inherits, slot: slotOfKey(slot, key), place: `${place}.${key}` };
}

export function plain(given, label) {
  const field = { ...given, faulty: faultsWithin(given).length > 0 };
  const { schema, slot } = field;
  const wrap = (...children) => h('div', { class: 'setting', 'data-key': slot.path }, children, faultLines(faultsWithin(field)));
  const labelled = (element) => h('label', {}, h('span', {}, label), element);
  if (schema.type === 'boolean' && schema['x-default'] === 'false') return wrap(h('label', { class: 'check' }, tick(field), label), help(field));
  if (isBoxes(field)) return wrap(h('span', {}, label), boxes(field), help(field));
  if (schema.type === 'array') {
    const [element, separator] = several(field);
    return wrap(labelled(element), help(field, separator));
  }
  const [element, extra] = schema.writeOnly ? secret(field) : [single(field)];
  return wrap(labelled(element), extra, help(field));
}

const group = (field, label, ...children) =>
  h('fieldset', { 'data-key': field.slot.path }, h('legend', {}, label), children, faultLines(faultsAt(field)));

// fold draws its fields only while it is open. It opens by itself for a fault.
function fold({ form, slot }, name, fields) {
  const id = `${slot.path} ${name}`;
  if (fields.some((field) => faultsWithin(field).length > 0)) form.unfolded.add(id);
  const unfolded = form.unfolded.has(id);
  const given = fields.filter((field) => field.slot.get() !== undefined || form.hasSecret(field.slot.path)).length;
  const toggle = (event) => {
    event.preventDefault();
    form.unfolded[unfolded ? 'delete' : 'add'](id);
    refresh();
  };
  return fields.length > 0 && h('details', { open: unfolded, 'data-key': name },
    h('summary', { onclick: toggle }, t(`group.${name}`), given > 0 && muted(' · ', t('settings.given', { n: given }))),
    unfolded && h('div', { class: 'settings' }, fields.map((field) => setting(field))));
}

// A key that the schema lacks, such as an option of the protocol chosen before, can only be removed.
function stray(field, key) {
  const slot = slotOfKey(field.slot, key);
  return h('div', { class: 'setting', 'data-key': slot.path },
    h('small', { class: 'fault' }, t('settings.stray', { key })), row(control(t('remove'), () => slot.set(undefined))));
}

// section leaves out the keys in omit, and puts before ahead of its fields.
export function section(field, { omit = [], before } = {}) {
  const keys = Object.keys(field.schema.properties).filter((key) => !omit.includes(key));
  const { common = keys, groups = {} } = layouts[field.place] ?? {};
  const placed = [common, ...Object.values(groups)].flat();
  const fields = (names) => names.filter((key) => keys.includes(key)).map((key) => child(field, key));
  const strays = Object.keys(asSection(field.slot.get())).filter((key) => !keys.includes(key) && !omit.includes(key));
  return h('div', { class: 'settings' }, before, strays.map((key) => stray(field, key)), fields(common).map((each) => setting(each)),
    Object.entries({ ...groups, other: keys.filter((key) => !placed.includes(key)) }).map(([name, names]) => fold(field, name, fields(names))));
}

// An optional section is on when it is there. false turns off one that would be inherited.
function optional(field, label) {
  const { slot } = field;
  const on = Boolean(slot.get());
  const toggle = { ...slot, set: (value) => slot.set(value === true ? {} : value) };
  const inherited = ![undefined, 'off'].includes(field.schema['x-default']);
  const off = inherited ? [unset(field), [false, t('settings.off')]] : [[slot.get() === false ? false : undefined, t('settings.off')]];
  const element = chosen({ slot: toggle }, [...off, [true, t('settings.on')]], on || slot.get());
  element.ariaLabel = label;
  return group(field, label, row(element, help(field)), on && section({ ...field, slot: { ...slot, keepEmpty: true } }));
}

function list(field, label) {
  const { slot, form, schema } = field;
  const items = asList(slot.get());
  // Rows are made anew when they move, since a control keeps what was typed in it. The faults' indexes no longer hold.
  const rearranged = (change) => () => {
    const next = change(asList(slot.get()));
    slot.set(next.length > 0 ? next : undefined);
    form.rearranged(slot.path);
  };
  const item = (_, i) => {
    const each = { ...field, schema: resolve(schema.items), slot: slotOfItem(slot, i) };
    return h('li', { 'data-key': `${form.arrangement(slot.path)} ${i}` }, h('div', {}, section(each), faultLines(faultsAt(each))), row(
      i > 0 && control(t('settings.up'), rearranged((all) => all.toSpliced(i - 1, 2, all[i], all[i - 1]))),
      control(t('remove'), rearranged((all) => all.toSpliced(i, 1)))));
  };
  return group(field, label, help(field), h('ol', { class: 'items' }, items.map(item)),
    row(control(t('add'), () => slot.set([...asList(slot.get()), {}]))));
}

function map(field, label) {
  const { slot, form, schema, place } = field;
  const added = form.addedKeys[slot.path] ??= new Set();
  const keys = new Set([...Object.keys(asSection(slot.get())), ...form.secretKeys(slot.path), ...added]);
  const entry = (key) => plain({ form, place: `${place}.*`, schema: resolve(schema.additionalProperties), slot: slotOfKey(slot, key) }, key);
  const add = ({ target }) => {
    if (target.value.trim()) added.add(target.value.trim());
    target.value = '';
    refresh();
  };
  return group(field, label, help(field), h('div', { class: 'settings' }, [...keys].map(entry)),
    keyed('new', row(h('input', { placeholder: t('settings.new_key'), 'aria-label': t('settings.new_key'), onchange: add }), control(t('add'), () => {}))));
}

function setting(field) {
  const { schema } = field;
  const label = labelOf(field.place);
  if (schema.type === 'array' && resolve(schema.items).type === 'object') return list(field, label);
  if (schema.type !== 'object') return plain(field, label);
  if (schema['x-optional']) return optional(field, label);
  if (schema.properties) return group(field, label, section(field));
  return schema.additionalProperties && map(field, label);
}
