// Builds and updates the page. Strings only ever become text nodes.

const handlers = ['onclick', 'onsubmit', 'onchange', 'oninput'];

// marks are attributes that tell of an element's own past, so a redraw leaves them.
const marks = ['data-working', 'data-stacked'];

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (handlers.includes(name)) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// show gives parent these children by changing those that it has, so that focus,
// selection and what has been typed survive. data-key tells siblings apart.
export function show(parent, ...children) {
  patchChildren(parent, h('div', {}, children));
}

export const keyed = (key, element) => fill(element, { 'data-key': key }, []);

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ''}`;

function patchChildren(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const next = [...wanted.childNodes].map((node) => patch(spare.get(identity(node))?.shift(), node));
  for (const unused of [...spare.values()].flat()) unused.remove();
  next.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

function patch(old, wanted) {
  if (!old) return wanted;
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !marks.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of handlers) old[name] = wanted[name];
  patchChildren(old, wanted);
  return old;
}
