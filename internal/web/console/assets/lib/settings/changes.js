// Shows settings and their changes, and asks before a write with what it would do.

import { answer } from '../api.js';
import { confirmed } from '../dialog.js';
import { h } from '../dom.js';
import { facts, firstOf, muted, notice, table } from '../parts.js';
import { number, t } from '../text.js';
import { isSection, leaves } from './draft.js';
import { pathOf } from './items.js';
import { choiceOf, titleOf } from './schema.js';

const mostChanges = 200;

// Only these keys hold words of ours. Any other value is the operator's own text.
const translated = /(^|\.)(strategy|charge|until|medium|class|classes|max_class|bill_on)$/;

// inline shows the value at a path, be it a plain one, a list or a section.
export function inline(kind, path, value) {
  if (value === '[hidden]') return muted(t('secret.hidden'));
  if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
  const word = (each) => (translated.test(path) ? choiceOf(each) : String(each));
  if (![value].flat().some(isSection)) return [value].flat().map(word).join(', ');
  if (Object.keys(value).length === 0) return t('settings.on');
  return h('ul', {}, leaves(value).map(([inner, each]) => h('li', {}, muted(titleOf(`${kind}.${path}`, inner)), ' ', inline(kind, inner, each))));
}

export const settingsList = (kind, settings, secrets = []) => facts([
  ...leaves(settings).map(([path, value]) => [titleOf(kind, path), inline(kind, path, value)]),
  ...secrets.map((path) => [titleOf(kind, path), muted(t('secret.hidden'))]),
]);

export function changesTable(kind, changes, memory = {}, most = mostChanges) {
  const side = (name) => (change) => (change[name] == null ? muted('–') : inline(kind, change.field, change[name]));
  const { shown, more } = firstOf(changes, most, memory);
  return [table(shown, [
    [t('settings.setting'), ({ field }) => titleOf(kind, field)],
    ...changes.some(({ from }) => from != null) ? [[t('settings.from'), side('from')]] : [],
    [t('settings.to'), side('to')],
  ], { none: t('settings.no_changes') }), more];
}

export const faultText = ({ problem, suggestion }) => [problem, suggestion].filter(Boolean).join('; ');

export const faultLine = (kind, fault) =>
  `${fault.item ? `${fault.item} ${fault.field ?? ''}` : titleOf(kind, fault.field ?? '')}: ${faultText(fault)}`.replace(/^: /, '');

const effectOf = (kind, { changes, sessions = [], warnings = [] }) => [
  changes?.length > 0 && changesTable(kind, changes, { whole: true }),
  sessions.map(({ account, effect, count }) => notice(effect === 'open' ? 'accent' : 'warn', t(`sessions.${effect}`, { account, n: number(count) }))),
  sessions.length === 0 && h('p', { class: 'muted' }, t('sessions.untouched')),
  warnings.map(({ code, text, values }) => notice('warn', t(`warning.${code}`, values) ?? text)),
];

// preview throws the faults that the write would be refused for, as the write itself does.
export async function preview(kind, name, body, query) {
  const effect = await answer('POST', `${pathOf(kind, name)}/preview`, body, query);
  if (effect.valid) return effect;
  throw Object.assign(new Error(effect.faults.map((fault) => faultLine(kind, fault)).join('\n')), { problem: { faults: effect.faults } });
}

export const agreed = (question, kind, effect, label, style) =>
  confirmed(h('div', { class: 'effect' }, h('h2', {}, question), effectOf(kind, effect)), label, style);
