// Settings while they are edited. What is not touched keeps the spelling that it was stored with.

export const isSection = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

// The file lets a name stand for a section, true for an empty one, and one value for a list.
export const asSection = (value) => (isSection(value) ? value : { ...value && value !== true && { name: value } });

export const asList = (value) => (value == null ? [] : [value].flat());

export const isSame = (a, b) => (a && b && typeof a === 'object' && typeof b === 'object'
  ? Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key])) : a === b);

// A slot reads and writes one value of a draft. Writing undefined removes the key.
// A section that this leaves empty goes too, unless its slot has keepEmpty.
export const slotOfKey = (parent, key) => ({
  path: parent.path ? `${parent.path}.${key}` : key,
  get: () => asSection(parent.get())[key],
  set(value) {
    const section = { ...asSection(parent.get()), [key]: value };
    if (value === undefined) delete section[key];
    parent.set(Object.keys(section).length > 0 || parent.keepEmpty ? section : undefined);
  },
});

export const slotOfItem = (list, i) => ({
  path: `${list.path}[${i}]`,
  keepEmpty: true,
  get: () => asList(list.get())[i],
  set: (value) => list.set(asList(list.get()).with(i, value)),
});

const isNamed = (list) => Array.isArray(list) && list.every((item) => item.name) && new Set(list.map((item) => item.name)).size === list.length;

// rebase makes on theirs the changes that turned base into mine. Where both changed a value, mine wins.
export function rebase(base, mine, theirs) {
  if (isSame(base, mine)) return theirs;
  if ([base, mine, theirs].every(isNamed)) {
    const names = new Set([...mine, ...theirs].map(({ name }) => name));
    return [...names].map((name) => rebase(...[base, mine, theirs].map((list) => list.find((item) => item.name === name)))).filter(Boolean);
  }
  if (!isSection(mine) || !isSection(theirs)) return mine;
  return Object.fromEntries(Object.keys({ ...mine, ...theirs })
    .map((key) => [key, rebase(base?.[key], mine[key], theirs[key])]).filter(([, value]) => value !== undefined));
}

// leaves lists a value's [path, plain value or list of them].
export function leaves(value, path = '') {
  if (Array.isArray(value) && value.some(isSection)) return value.flatMap((item, i) => leaves(item, `${path}[${i}]`));
  if (!isSection(value) || (path && Object.keys(value).length === 0)) return [[path, value]];
  return Object.entries(value).flatMap(([key, each]) => leaves(each, path ? `${path}.${key}` : key));
}
