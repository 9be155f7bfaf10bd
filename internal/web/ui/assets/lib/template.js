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
