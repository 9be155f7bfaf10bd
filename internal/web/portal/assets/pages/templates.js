import { action, defaultAction, form, valuesOf } from '../lib/actions.js';
import { answer, get, may, session } from '../lib/api.js';
import { decision, deletion, reviewersNote } from '../lib/application.js';
import { h, keyed } from '../lib/dom.js';
import { card, empty, failure, field, input, link, muted, pager, row, select } from '../lib/parts.js';
import { go, href, refresh } from '../lib/place.js';
import { template } from '../lib/template.js';
import { t, word } from '../lib/text.js';

const variableTypes = ['code', 'short', 'text', 'link', 'any'];

const pathOf = (name) => `v1/templates/${encodeURIComponent(name)}`;

const applyFor = ({ name, text, class: kind, types, bodies, plan }) => answer('POST', 'v1/templates', { name, text, class: kind, types, bodies, plan });

const variablesOf = ({ text = '', bodies = {} }) => [...new Set([text, ...Object.values(bodies).flatMap(Object.values)]
  .flatMap((each) => [...each.matchAll(/\{([\p{L}\p{N}_]+)\}/gu)].map(([, name]) => name)))];

// The form has no field for the bodies in other media and the plan, so a new version keeps them.
const edited = (before, values) => ({
  ...before, name: values.name ?? before.name, text: values.text, class: values.class,
  types: Object.fromEntries(variablesOf({ ...before, text: values.text }).map((name) => [name, values[`{${name}}`]]).filter(([, type]) => type)),
});

// The API takes a name that is in use as a new version, which someone who meant a new template would not expect.
async function refuseTaken(name) {
  const found = await get(pathOf(name)).catch((error) => {
    if (error.problem?.status !== 404) throw error;
  });
  if (found) throw new Error(t('templates.taken', { name }));
}

async function editor(name, memory) {
  const existing = name && (memory.existing ??= await get(pathOf(name)));
  const draft = memory.draft ??= existing ? { ...existing.successor ?? existing, name } : { class: session.caller.class };
  async function apply(values) {
    if (!existing) await refuseTaken(values.name);
    const { state, successor } = await applyFor(edited(draft, values));
    go({});
    return t(`application.${successor?.state ?? state}`);
  }
  const typeChoices = [['', t('templates.usual_type')], ...variableTypes.map((type) => [type, t(`variable.${type}`)])];
  const element = form(null,
    row(!existing && input('name', t('templates.name'), { required: true, maxlength: 64 }),
      select('class', t('class'), ['otp', 'transactional', 'marketing'].map((kind) => [kind, word(kind)]), draft.class)),
    field(t('text'), h('textarea', { name: 'text', rows: 4, required: true }, draft.text)), muted(t('templates.hint', { example: '{code}' })),
    keyed('types', row(variablesOf(draft).map((each) => select(`{${each}}`, `{${each}}`, typeChoices, draft.types?.[each] ?? '')))),
    h('div', { class: 'row next' }, defaultAction('manage', t('application.apply'), apply), link('templates', {}, t('back'))));
  element.className = 'page';
  element.oninput = ({ currentTarget }) => {
    memory.draft = edited(draft, valuesOf(currentTarget));
    refresh();
  };
  return card(existing ? t('templates.edit.title', { name }) : t('templates.new'), existing?.state === 'approved' && muted(t('templates.stays_live')), element);
}

const version = (shown, label) => h('div', { class: 'version' }, row(t(label, shown), decision(shown)), h('div', {}, template({ ...shown, name: '' })), reviewersNote(shown));

const withdrawal = (live) => action('manage', t('templates.withdraw'), () => applyFor(live), t('templates.withdraw.ask', live));

const entry = (each) => card(each.name,
  h('div', { class: each.successor && 'columns even' },
    version(each, each.state === 'approved' ? 'template.live' : 'templates.version'),
    each.successor && version(each.successor, 'template.successor')),
  may('manage') && h('div', { class: 'row end' }, link('templates', { edit: each.name }, t('templates.edit')), each.successor && withdrawal(each), deletion('templates', each)));

export async function render({ edit, add, cursor }, memory) {
  if ((edit || add) && may('manage')) return editor(edit, memory).catch(failure);
  const page = await get('v1/templates', { cursor, limit: 25 });
  return [
    card('', muted(t(session.caller.require_template ? 'templates.about.required' : 'templates.about')), may('manage') && row(h('a', { class: 'button', href: href('templates', { add: 1 }) }, t('templates.new')))),
    page.items.length === 0 ? empty(t('templates.none')) : page.items.map(entry), pager(page.next),
  ];
}
