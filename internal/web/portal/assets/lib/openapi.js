// Reads an OpenAPI document: its operations, and the objects that they take and give.

const methods = ['get', 'post', 'put', 'delete'];

// Fields come in the alphabet's order, but for these, which a reader looks for first.
const mainFields = ['id', 'to', 'from', 'text', 'template', 'variables', 'class', 'status'];

const rank = ({ name, required }) => (mainFields.includes(name) ? mainFields.indexOf(name) : mainFields.length + Number(!required));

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

  // fields lists an object's own and inherited fields.
  fields(schema) {
    const { properties = {}, required = [], allOf = [] } = this.resolve(schema);
    const own = Object.entries(properties).map(([name, each]) => ({ name, schema: each, required: required.includes(name) }));
    return [...allOf.flatMap((each) => this.fields(each)), ...own].sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
  }

  isObject(schema) {
    return this.fields(schema).length > 0;
  }

  // objects gives by name every object that these schemas lead to, in the order of reading. One that has no name takes its field's.
  objects(schemas) {
    const found = new Map();
    const collect = ({ name: fieldName, schema }) => {
      const name = nameOf(schema) ?? fieldName;
      if (found.has(name)) return;
      if (this.isObject(schema)) found.set(name, schema);
      const { items, additionalProperties, oneOf = [] } = this.resolve(schema);
      const inner = [items, additionalProperties, ...oneOf].filter((each) => each instanceof Object).map((each) => ({ name, schema: each }));
      [...inner, ...this.fields(schema)].forEach(collect);
    };
    schemas.forEach(collect);
    return found;
  }
}
