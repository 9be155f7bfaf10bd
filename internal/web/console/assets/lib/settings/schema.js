// Reads the configuration's JSON Schema, and puts its keys, values and help in the reader's language.

import { get } from '../api.js';
import { language, t } from '../text.js';

let definitions;
// wording replaces the schema's help, by key, and its words for defaults. The schema is in English, and speaks of the file.
let wording;

export async function loadSchema() {
  wording ??= await (await fetch(new URL(`../../strings/schema.${language}.json`, import.meta.url))).json();
  definitions ??= (await get('admin/schema')).$defs;
}

export const resolve = ({ $ref, ...beside }) => ({ ...definitions[$ref?.split('/').at(-1)], ...beside });

export const definition = (name) => definitions[name];

// optionsOf is the schema of the options of a channel, and of its accounts, in one protocol.
export const optionsOf = (protocol) =>
  definitions.Channel.allOf.find((rule) => rule.if.properties.protocol.const === protocol)?.then.properties.options;

// keysOf splits a path such as accounts[0].login.
const keysOf = (path) => path.split(/\.|(?=\[)/).filter(Boolean);

// A key's words are looked for under its parent first, as match.prefix is not a price's prefix.
function wordsFor(path, find) {
  const [key, parent] = keysOf(path).filter((each) => !each.startsWith('[')).reverse();
  return find(`${parent}.${key}`) ?? find(key);
}

// labelOf takes a path that begins with the kind, such as tenants.sender. A protocol's own field keeps its name.
export const labelOf = (path) => wordsFor(path, (key) => t(`setting.${key}`)) ?? keysOf(path).at(-1);

export const helpOf = (path, { description }) => wordsFor(path, (key) => wording.help[key]) ?? description;

export function defaultOf({ 'x-default': words }) {
  if (words === 'required') return undefined;
  return wording.defaults[words] ?? (language === 'en' || /^"?[\d.]+[a-z]*"?$/.test(words) ? words : undefined);
}

export const choiceOf = (value) => t(`choice.${value}`) ?? t(`medium.${value}`) ?? value;

// titleOf names a setting by its whole path, as in "Accounts 1 › Login".
export function titleOf(kind, path) {
  let walked = kind;
  return keysOf(path).map((key, i) => {
    const item = /^\[(.*)\]$/.exec(key)?.[1];
    walked += item ? key : `.${key}`;
    if (item) return /^\d+$/.test(item) ? ` ${Number(item) + 1}` : ` › ${item}`;
    return `${i > 0 ? ' › ' : ''}${labelOf(walked)}`;
  }).join('');
}
