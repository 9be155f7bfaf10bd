// Reads an OpenAPI document: its operations, and the objects that they take and give.

const methods = ['get', 'post', 'put', 'delete'];

export const nameOf = (schema) => schema.$ref?.split('/').at(-1);

export class Description {
  constructor(tree) {
    this.tree = tree;
    const operationsOf = (paths) => Object.entries(paths ?? {}).flatMap(([path, item]) => methods.filter((method) => item[method]).map((method) => ({
      operationId: path, ...item[method], path, method: method.toUpperCase(),
      parameters: [...item.parameters ?? [], ...item[method].parameters ?? []].map((each) => this.resolve(each)),
    })));
    this.operations = operationsOf(tree.paths);
    this.webhooks = operationsOf(tree.webhooks);
  }

  // What stands beside a reference, such as a description, wins over what it names.
  resolve({ $ref, ...beside }) {
    if (!$ref) return beside;
    return { ...this.resolve($ref.split('/').slice(1).reduce((node, key) => node[key], this.tree)), ...beside };
  }

  // fields lists an object's own and inherited fields, the required ones first.
  fields(schema) {
    const { properties = {}, required = [], allOf = [] } = this.resolve(schema);
    const own = Object.entries(properties).map(([name, each]) => ({ name, schema: each, required: required.includes(name) }));
    return [...allOf.flatMap((each) => this.fields(each)), ...own].sort((a, b) => b.required - a.required || a.name.localeCompare(b.name));
  }

  isObject(schema) {
    return this.fields(schema).length > 0;
  }

  // objects gives by name every object that these schemas lead to, the nearest first. One that has no name takes its field's.
  objects(schemas) {
    const found = new Map();
    const waiting = [...schemas];
    for (const { name: fieldName, schema } of waiting) {
      const name = nameOf(schema) ?? fieldName;
      if (found.has(name)) continue;
      if (this.isObject(schema)) found.set(name, schema);
      const { items, additionalProperties, oneOf = [] } = this.resolve(schema);
      waiting.push(...this.fields(schema), ...[items, additionalProperties, ...oneOf].filter((each) => each instanceof Object).map((each) => ({ name, schema: each })));
    }
    return found;
  }
}
