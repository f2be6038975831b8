// The schema, one type at a time. The type is named in the URL's hash, so Back works.

import { query } from "../api.js";
import { h } from "../dom.js";
import { empty } from "../parts.js";

const ROOTS = ["Query", "Subscription"];
const INTROSPECTION = `{
  __schema {
    types {
      name kind description
      fields { name description type { ...Type } args { ...Input } }
      inputFields { ...Input }
      enumValues { name description }
    }
  }
}
fragment Input on __InputValue { name description defaultValue type { ...Type } }
fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`;

const typeLink = (name) => h("a", { href: `#${name}` }, name);
const members = (type) => type.fields ?? type.inputFields ?? type.enumValues ?? [];

function typeName({ kind, name, ofType }) {
  if (kind === "NON_NULL") return [typeName(ofType), "!"];
  return kind === "LIST" ? ["[", typeName(ofType), "]"] : typeLink(name);
}

const description = (text) =>
  text &&
  h(
    "p.muted",
    {},
    text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part)),
  );

const typed = ({ type, defaultValue }) =>
  type && [": ", typeName(type), defaultValue && defaultValue !== "null" && ` = ${defaultValue}`];

function member(field, owner) {
  const args = field.args?.map((argument) => h("span.argument", {}, argument.name, typed(argument))) ?? [];
  return h(
    "li",
    {},
    h(
      "code",
      {},
      owner && [typeLink(owner), "."],
      h("b", {}, field.name),
      args.length > 0 && ["(", args, ")"],
      typed(field),
    ),
    description(field.description),
  );
}

function matches(types, word) {
  const has = ({ name }) => name.toLowerCase().includes(word);
  const found = types.flatMap((type) => [
    ...(has(type) ? [h("li", {}, h("code", {}, typeLink(type.name)))] : []),
    ...members(type)
      .filter(has)
      .map((field) => member(field, type.name)),
  ]);
  return found.length ? [h("ul", {}, found)] : [empty("Nothing in the schema has that name.")];
}

export async function browseSchema(element, search) {
  const types = (await query(INTROSPECTION)).__schema.types.filter(({ name }) => !name.startsWith("__"));

  function render() {
    const word = search.value.trim().toLowerCase();
    if (word) return element.replaceChildren(...matches(types, word));
    const named = (wanted) => types.find(({ name }) => name === wanted);
    const type = named(location.hash.slice(1)) ?? named(ROOTS[0]);
    element.replaceChildren(
      h(
        "div",
        {},
        h("p.roots", {}, ROOTS.map(typeLink)),
        h("h2", { tabindex: -1 }, type.name),
        description(type.description),
        h(
          "ul",
          {},
          members(type).map((field) => member(field)),
        ),
      ),
    );
  }

  function open() {
    search.value = "";
    render();
    element.querySelector("h2").focus();
  }

  search.addEventListener("input", render);
  addEventListener("hashchange", open);
  // A link to the type that is already in the URL fires no `hashchange`.
  element.addEventListener("click", ({ target }) => target.hash === location.hash && open());
  render();
}
