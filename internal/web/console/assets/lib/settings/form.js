// The state of one item's form. It outlasts a visit to another page, so that nothing typed is lost.

import { asList, isSame, rebase } from './draft.js';
import { settingsOf } from './items.js';
import { layouts } from './layouts.js';

const forms = new Map();
let serial = 0;

// A stored secret belongs to an account's name, wherever the account is in the list.
const byName = (path, { accounts }) => path.replace(/^accounts\[(\d+)\]/, (_, i) => `accounts[${asList(accounts)[i]?.name}]`);

class Form {
  faults = [];
  unfolded = new Set();
  addedKeys = {};
  #arrangements = {};
  slot = { path: '', keepEmpty: true, get: () => this.draft, set: (draft) => { this.draft = draft; } };

  // A new item has no name until one is typed into the draft.
  constructor(kind, item) {
    this.kind = kind;
    this.name = item.name;
    this.#read(item);
    this.draft = this.base;
  }

  #read(item) {
    this.serial = ++serial;
    this.version = item.version;
    this.base = settingsOf(item);
    this.secrets = (item.secrets ?? []).map((path) => byName(path, item));
  }

  get protocol() { return this.draft.protocol; }

  get changed() { return !isSame(this.base, this.draft); }

  hasSecret(path) { return this.secrets.includes(byName(path, this.draft)); }

  // secretKeys are the keys of a map of secrets, which the item's answer leaves out.
  secretKeys(path) {
    const prefix = `${byName(path, this.draft)}.`;
    return this.secrets.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length));
  }

  arrangement(path) { return this.#arrangements[path] ?? 0; }

  rearranged(path) {
    this.#arrangements[path] = this.arrangement(path) + 1;
    this.faults = this.faults.filter(({ field }) => !field?.startsWith(`${path}[`));
  }

  // moveTo keeps what was typed, on top of a newer version.
  moveTo(item) {
    this.draft = rebase(this.base, this.draft, settingsOf(item));
    this.#read(item);
  }

  close() { forms.delete(`${this.kind}/${this.name ?? ''}`); }
}

// formOf gives the item's open form, or with no item that of a new one. An untouched form follows the item.
export function formOf(kind, item = { version: 0, ...layouts[kind].first }) {
  const key = `${kind}/${item.name ?? ''}`;
  if (!forms.has(key)) forms.set(key, new Form(kind, item));
  const form = forms.get(key);
  if (!form.changed && item.version !== form.version) form.moveTo(item);
  return form;
}

addEventListener('beforeunload', (event) => {
  if ([...forms.values()].some((form) => form.changed)) event.preventDefault();
});
