import { h } from '../lib/dom.js';
import { card, code, empty, filters, input, link, muted, row, table } from '../lib/parts.js';
import { language, t } from '../lib/text.js';
import { Description, nameOf } from '../lib/openapi.js';

export const every = 3_600_000;

// The topics that a newcomer needs come first, and the rest in the alphabet's order.
const firstTopics = ['messages', 'replies', 'templates', 'signatures', 'uploads', 'campaigns'];
const limits = ['minimum', 'maximum', 'maxLength', 'maxItems', 'default'];

const base = new URL('..', location).href;

let api;
// summaries are the operations' titles in the reader's language, where it is not the document's.
let summaries = {};

async function load() {
  const read = async (path) => (await fetch(path).catch((cause) => { throw new Error(t('no_answer'), { cause }); })).json();
  if (language === 'zh') summaries = await read('strings/operations.zh.json');
  api = new Description(await read('openapi.json'));
}

const summary = (operation) => summaries[operation.operationId] ?? operation.summary;

const method = (operation) => h('span', { class: `badge method ${operation.method === 'GET' ? 'good' : operation.method === 'DELETE' ? 'bad' : 'accent'}` }, operation.method);

function typeName(schema, fieldName) {
  if (api.isObject(schema)) return nameOf(schema) ?? fieldName;
  const { type, format, items, oneOf, additionalProperties: values } = api.resolve(schema);
  if (oneOf) return oneOf.map((each) => typeName(each, fieldName)).join(' | ');
  if (items) return `${typeName(items, fieldName)}[]`;
  if (values instanceof Object) return `{…: ${typeName(values, fieldName)}}`;
  return format ?? [type].flat().join(' | ');
}

function remarks(field) {
  const schema = api.resolve(field.schema);
  const choices = schema.enum ?? api.resolve(schema.items ?? schema.additionalProperties ?? {}).enum;
  const stated = limits.filter((name) => name in schema).map((name) => t(`reference.${name}`, { n: schema[name] }));
  return [field.description ?? schema.description, choices && h('small', {}, choices.join(' · ')), stated.length > 0 && h('small', {}, stated.join(' '))];
}

const fieldTable = (fields) => table(fields, [
  [t('reference.field'), (f) => [code(f.name), f.in && muted(' ', t(`reference.in.${f.in}`)), f.required && [' ', h('span', { class: 'badge quiet' }, t('reference.required'))]]],
  [t('reference.type'), (f) => code(typeName(f.schema, f.name))],
  [t('reference.meaning'), remarks],
]);

const bodiesOf = ({ content = {} } = {}) => Object.entries(content).map(([type, { schema }]) => ({ type, schema, name: 'Body' }));

const bodyNames = (bodies) => bodies.map(({ type, schema, name }) => h('div', {}, schema && code(typeName(schema, name)), ' ', muted(type)));

function details(operation) {
  const request = bodiesOf(operation.requestBody);
  const answers = Object.entries(operation.responses).map(([status, answer]) => ({ status, ...api.resolve(answer) }));
  const objects = api.objects([...request, ...answers.flatMap(bodiesOf)].filter(({ schema }) => schema));
  return [
    row(link('reference', {}, t('reference.back'))),
    card(summary(operation), row(method(operation), code(operation.path)), operation.description && h('p', {}, operation.description),
      operation.parameters.length > 0 && fieldTable(operation.parameters),
      h('dl', {}, request.length > 0 && [h('dt', {}, t('reference.request')), h('dd', {}, bodyNames(request))],
        answers.map((answer) => [
          h('dt', {}, answer.status === 'default' ? t('reference.refusal') : t('reference.answer', answer)),
          h('dd', {}, answer.content ? bodyNames(bodiesOf(answer)) : answer.description),
        ]))),
    [...objects].map(([name, schema]) => card(name, api.resolve(schema).description && h('p', {}, api.resolve(schema).description), fieldTable(api.fields(schema)))),
  ];
}

const introduction = () => card(t('reference.start'), h('p', {}, t('reference.about')),
  h('blockquote', {}, code(`curl ${base}v1/messages \\\n  -H "Authorization: Bearer $KEY" \\\n  -d '{"to": "+8613800138000", "text": "Hello"}'`)),
  row(h('a', { href: `${base}v1/openapi.yaml`, download: 'openapi.yaml' }, t('reference.download'))));

function topicOf({ path }) {
  const area = path.split('/')[2] ?? 'events';
  return ['erase', 'erasures', 'export'].includes(area) ? 'privacy' : area;
}

const rank = ([topic]) => (firstTopics.includes(topic) ? firstTopics.indexOf(topic) : firstTopics.length);

function index(operations) {
  if (operations.length === 0) return empty(t('nothing'));
  return [...Map.groupBy(operations, topicOf)].sort((a, b) => rank(a) - rank(b)).map(([topic, group]) =>
    card(t(`topic.${topic}`) ?? topic, h('ul', { class: 'operations' }, group.map((each) =>
      h('li', {}, link('reference', { operation: each.operationId }, method(each), code(each.path)), h('span', {}, summary(each)))))));
}

export async function render({ operation, search = '' }) {
  if (!api) await load();
  const all = [...api.operations, ...api.webhooks];
  const chosen = all.find((each) => each.operationId === operation);
  if (chosen) return details(chosen);
  const matches = (each) => `${each.method} ${each.path} ${each.summary} ${summary(each)}`.toLowerCase().includes(search.toLowerCase());
  return [introduction(), card('', filters(t('search'), input('search', t('reference.search')))), index(all.filter(matches))];
}
