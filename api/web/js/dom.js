// Builds and updates elements. A string only ever becomes a text node, so nothing from the chain is markup.

const SVG_TAGS = new Set(["svg", "rect", "line", "circle", "text", "title"]);
const HANDLERS = ["onclick", "oninput"];

const present = (value) => value !== null && value !== undefined && value !== false;
const nodes = (children) =>
  children
    .flat(Infinity)
    .filter(present)
    .map((child) => (child instanceof Node ? child : new Text(child)));

/** `h("a.big", { href }, "text")`. Children may be nested lists; null and false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (present(value)) element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(children));
  return element;
}

/**
 * Makes `parent` hold these children, reusing the nodes it has so that focus, scrolling and transitions
 * survive. Nodes pair up by name and `data-key`, in order.
 */
export function patch(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, nodes(children));
  // Moving a node within a list takes its focus away.
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0]}`;

function patchChildren(parent, fresh) {
  const unused = Map.groupBy(parent.childNodes, identity);
  const wanted = fresh.map((node) => {
    const old = unused.get(identity(node))?.shift();
    return old ? patchNode(old, node) : node;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  wanted.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

function patchNode(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  if (old instanceof HTMLInputElement) old.value = fresh.getAttribute("value");
  patchChildren(old, [...fresh.childNodes]);
  return old;
}
