// Small pieces that several pages use.

import { playerUrl } from "./address.js";
import { h } from "./dom.js";

export function setTitle(title) {
  document.title = `${title} · Reversteem`;
}

export const loading = () => h("p.loading", {}, "Loading…");
export const empty = (text) => h("p.empty", {}, text);
export const playerLink = (name) => h("a.name", { href: playerUrl(name) }, name);
export const disc = (color) =>
  h("span.disc", { "data-color": color, role: "img", "aria-label": color.toLowerCase() });
export const panel = (title, ...children) =>
  h("section.panel", { "data-key": title, "aria-label": title }, h("h2", {}, title), children);

const notice = (title, text, action) => h("div.notice", {}, h("h1", {}, title), h("p", {}, text), action);
export const notFound = (title, text) => notice(title, text, h("a.button", { href: "#/" }, "See all games"));
export const failure = (error, retry) =>
  notice("This could not be loaded", error.message, h("button", { onclick: retry }, "Try again"));

export const select = (attributes, choices) =>
  h(
    "select",
    attributes,
    Object.entries(choices).map(([value, text]) => h("option", { value }, text)),
  );

/** Headline figures, from `{ label: value }`. */
export const figures = (values) =>
  h(
    "dl.figures",
    {},
    Object.entries(values).map(([name, value]) => h("div.panel", {}, h("dt", {}, name), h("dd", {}, value))),
  );

export const table = (headings, rows) =>
  h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      {},
      rows.map((cells) =>
        h(
          "tr",
          {},
          cells.map((cell) => h("td", {}, cell)),
        ),
      ),
    ),
  );
