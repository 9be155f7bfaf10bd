// A template as its tenant and its reviewer see it.

import { h } from './dom.js';
import { badge, code, mediumName, muted, said } from './parts.js';
import { t, word } from './text.js';

// Approving a template is what lets a variable hold a link, so those that may stand out.
const variable = ([name, type]) => h('li', {}, code(`{${name}}`), ' ', muted(t(`variable.${type}`) ?? type), ' ',
  ['link', 'any'].includes(type) && badge('may_hold_link'));

const registration = ({ channel, medium, id }) => h('li', {}, muted(`${channel} · ${mediumName(medium)} `), code(id));

export const template = ({ name, class: kind, text, types, bodies, plan, suppliers }) => [
  h('b', {}, name), ' ', muted(word(kind), plan && ` · ${t('plan')} ${plan}`), h('blockquote', {}, text), said(bodies),
  h('ul', {}, Object.entries(types ?? {}).sort().map(variable), (suppliers ?? []).map(registration)),
];

const marks = { removed: 'del', added: 'ins' };

const marked = ({ text, change }) => (change ? h(marks[change], {}, text) : text);

function changedText({ field, pieces }) {
  const [, medium, part] = field.split('.');
  return [medium && muted(`${mediumName(medium)} · ${part}`), h('blockquote', {}, pieces.map(marked))];
}

// terms are what an approval covers besides the words, by their labels.
const terms = ({ class: kind, plan, types }) => ({
  [t('class')]: word(kind),
  [t('plan')]: plan,
  ...Object.fromEntries(Object.entries(types ?? {}).map(([name, type]) => [`{${name}}`, t(`variable.${type}`) ?? type])),
});

function changedTerms(before, after) {
  return Object.keys({ ...before, ...after }).filter((label) => before[label] !== after[label]).map((label) =>
    h('li', {}, muted(label), ' ', before[label] && h('del', {}, before[label]), ' ', after[label] && h('ins', {}, after[label])));
}

// changes marks what a template's successor would change.
const changes = (live) => h('div', {},
  h('b', {}, t('template.changes')), (live.successor.differences ?? []).map(changedText), h('ul', {}, changedTerms(terms(live), terms(live.successor))));

// difference shows what a template's successor would change, and then both versions whole.
export function difference(live) {
  const { successor } = live;
  const version = (label, of) => h('div', {}, h('small', {}, label), template({ ...of, name: live.name }));
  return h('div', { class: 'difference' },
    changes(live),
    h('div', { class: 'columns even' }, version(t('template.live', live), live), version(t('template.successor', successor), successor)));
}
