// The form that says how to read an upload, and what to send to its rows.

import { control, defaultAction, form, valuesOf } from './actions.js';
import { answer, get, may, session } from './api.js';
import { h, keyed } from './dom.js';
import { checkbox, encodingChoice } from './files.js';
import { card, field, input, media, mediumName, muted, row, select, table } from './parts.js';
import { go, place, refresh } from './place.js';
import { t, time, word } from './text.js';
import { inWords, trouble, uploadPath } from './upload.js';

const rarer = ['plan', 'valid_for', 'label', 'campaign', 'repeat_phones', 'allow_empty'];
const hour = 3600;

// A draft is the form's values, and choices are the same in the API's terms.
const draftOf = ({ variables = {}, columns, send_at: sendAt, valid_for: seconds, ...rest }) => ({
  ...rest, ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [`{${name}}`, value])),
  source: rest.template ? 'template' : rest.text ? 'text' : 'column',
  columns: columns?.join(','), send_at: sendAt && time(sendAt).replace(' ', 'T').slice(0, -3), valid_for: seconds && seconds / hour,
});

function choicesOf({ source, columns, send_at: sendAt, valid_for: hours, repeat_phones: repeat, allow_empty: allowEmpty, ...rest }) {
  const given = Object.entries(rest).filter(([, value]) => value);
  const isVariable = ([name]) => name.startsWith('{');
  return {
    ...Object.fromEntries(given.filter((each) => !isVariable(each))),
    variables: Object.fromEntries(given.filter(isVariable).map(([name, value]) => [name.slice(1, -1), value])),
    columns: columns ? columns.split(/[,，]/).map((name) => name.trim()) : undefined,
    send_at: sendAt ? new Date(sendAt).toISOString() : undefined,
    valid_for: hours ? Math.round(hours * hour) : undefined,
    repeat_phones: Boolean(repeat), allow_empty: Boolean(allowEmpty),
  };
}

// The file is read again only when a choice about reading it has changed.
async function firstRows(upload, { encoding, sheet, phone_column, columns, medium }, memory) {
  const query = { encoding, sheet, phone_column, columns: columns?.replaceAll('，', ','), medium };
  const key = JSON.stringify(Object.values(query).map((value) => value || ''));
  if (memory.rows?.key !== key) {
    memory.rows = { key, answer: get(`${uploadPath(upload)}/table`, query) };
    memory.rows.answer.catch(() => { memory.rows = null; });
  }
  return { sheets: [], columns: [], rows: [], ...await memory.rows.answer };
}

async function approvedTemplates(cursor) {
  const { items, next } = await get('v1/templates', { cursor, limit: 1000 });
  return [...items.filter(({ state }) => state === 'approved'), ...next ? await approvedTemplates(next) : []];
}

const typed = (draft, name, label, attributes) => input(name, label, { value: draft[name], ...attributes });

const written = (draft, name, label, attributes) => field(label, h('textarea', { name, rows: 4, ...attributes }, draft[name]));

const ticked = (draft, name, label) => checkbox(name, label, Boolean(draft[name]));

const headingOf = ({ name }, i) => name || t('compose.column', { n: i + 1 });

function reading(file, draft) {
  const choose = ['', t('compose.choose')];
  const needsNames = draft.columns || file.problem?.field === 'columns' || file.columns.length > 1 && file.columns.every(({ name }) => !name);
  return card(t('compose.file'), file.problem?.field ? trouble({ ...file.problem, code: `needs_${file.problem.field}` }, 'warn') : trouble(file.problem),
    row(encodingChoice(draft.encoding),
      file.sheets.length > 1 && select('sheet', t('lists.sheet'), [choose, ...file.sheets], draft.sheet || file.sheet),
      // The key puts a fresh choice in place of the one made for another sheet.
      file.columns.length > 1 && keyed(`phones of ${file.sheet}`, select('phone_column', t('compose.phone_column'), [
        file.phone_column && !draft.phone_column ? ['', headingOf(file.columns[file.phone_column - 1], file.phone_column - 1)] : choose,
        ...file.columns.map((column, i) => [String(i + 1), headingOf(column, i)]),
      ], draft.phone_column)),
      needsNames && typed(draft, 'columns', t('compose.columns'), { placeholder: 'phone,name' })),
    file.rows.length > 0 && table(file.rows, [
      [t('line'), ({ line }) => muted(line)], ...file.columns.map((column, i) => [headingOf(column, i), ({ cells }) => cells[i]]),
    ]));
}

const placeholder = (variable) => h('button', {
  type: 'button',
  onclick({ currentTarget: { form: { elements: { text } } } }) {
    text.setRangeText(`{${variable}}`, text.selectionStart, text.selectionEnd, 'end');
    text.focus();
  },
}, `{${variable}}`);

function ownText(draft, file) {
  const variables = file.columns.filter(({ variable }, i) => variable && i + 1 !== file.phone_column).map(({ variable }) => placeholder(variable));
  return [written(draft, 'text', t('text'), { required: true }), variables.length > 0 && keyed('variables', row(muted(t('compose.insert')), variables))];
}

function fromTemplate(draft, templates) {
  const chosen = templates.find(({ name }) => name === draft.template) ?? templates[0];
  return [
    keyed('template', row(select('template', t('template'), templates.map(({ name }) => name), chosen.name))), h('blockquote', {}, chosen.text),
    keyed('values', row((chosen.variables ?? []).map((name) => typed(draft, `{${name}}`, `{${name}}`, { placeholder: t('compose.from_column') })))),
  ];
}

function content(draft, file, templates) {
  const sources = ['text', 'column', ...templates.length > 0 ? ['template'] : []];
  return card(t('compose.message'),
    row(select('source', t('compose.source'), sources.map((name) => [name, t(`compose.source.${name}`)]), draft.source),
      draft.source !== 'template' && select('class', t('class'), ['marketing', 'transactional', 'otp'].map((name) => [name, word(name)]), draft.class),
      select('medium', t('medium'), media.map((name) => [name === 'sms' ? '' : name, mediumName(name)]), draft.medium === 'sms' ? '' : draft.medium)),
    draft.source !== 'template' && (draft.medium && draft.medium !== 'sms' || draft.plan) && typed(draft, 'subject', t('compose.subject')),
    { text: () => ownText(draft, file), column: () => muted(t('compose.source.column.about')), template: () => fromTemplate(draft, templates) }[draft.source](),
    draft.source !== 'template' && draft.medium === 'email' && written(draft, 'html', t('compose.html')));
}

function options(draft, memory) {
  const { senders = [] } = session.caller;
  memory.more ||= rarer.some((name) => draft[name]);
  return card(t('compose.options'),
    row(typed(draft, 'from', t('compose.from'), { list: 'senders', placeholder: senders[0] }), h('datalist', { id: 'senders' }, senders.map((value) => h('option', { value }))),
      typed(draft, 'send_at', t('compose.send_at.hint'), { type: 'datetime-local' }),
      !memory.more && control(t('compose.more'), () => { memory.more = true; })),
    memory.more && [
      row(typed(draft, 'campaign', t('compose.campaign')), typed(draft, 'label', t('label')), typed(draft, 'plan', t('plan')),
        typed(draft, 'valid_for', t('compose.valid_for'), { type: 'number', min: 0, step: 'any' })),
      ticked(draft, 'repeat_phones', t('compose.repeat_phones')), ticked(draft, 'allow_empty', t('compose.allow_empty')),
    ]);
}

export async function composer(upload, memory) {
  if (!may('send')) return card('', muted(t('compose.not_previewed')), trouble(upload.problem));
  const templates = memory.templates ??= await approvedTemplates();
  memory.draft ??= upload.state === 'uploaded' ? { source: session.caller.require_template ? 'template' : 'text' } : draftOf(upload.choices ?? {});
  if (templates.length === 0 && memory.draft.source === 'template') memory.draft.source = 'text';
  const file = await firstRows(upload, memory.draft, memory);
  // No choice can mend a file that was never readable. A later problem may come from a choice, so the form stays.
  memory.readable ||= upload.state !== 'uploaded' || !file.problem || Boolean(file.problem.field) || file.sheets.length > 1;
  if (!memory.readable) return trouble(file.problem);
  // A field that is put away keeps its value in the draft, for when it returns.
  const keep = (values) => Object.assign(memory.draft, { repeat_phones: '', allow_empty: '' }, values);
  async function check(values) {
    keep(values);
    const { state, problem } = await answer('POST', `${uploadPath(upload)}/preview`, choicesOf(values));
    if (state === 'refused') throw new Error(inWords(problem) ?? problem.detail);
    if (place().params.edit) go({ id: place().params.id });
    return t('compose.nothing_sent');
  }
  const element = form(null, reading(file, memory.draft), content(memory.draft, file, templates), options(memory.draft, memory),
    trouble(upload.problem), h('div', { class: 'row next' }, defaultAction('send', t('compose.preview'), check), muted(t('compose.nothing_yet'))));
  element.className = 'page';
  element.onchange = ({ currentTarget, target }) => {
    keep(valuesOf(currentTarget));
    if (target.name === 'sheet') memory.draft.phone_column = '';
    refresh();
  };
  return element;
}
