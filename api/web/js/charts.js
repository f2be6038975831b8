// Charts in SVG. Coordinates are percentages, so they fit any width and their text keeps its size.

import { h } from "./dom.js";
import { number } from "./format.js";

const at = (share) => `${(share * 100).toFixed(2)}%`;

/** Round values that span `low` to `high`, and where a value lies between them, from the top. */
function scale(low, high) {
  const rough = Math.max((high - low) / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const bottom = Math.floor(low / step) * step;
  const steps = Math.max(Math.ceil((high - bottom) / step), 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, place) => bottom + place * step),
    depth: (value) => 1 - (value - bottom) / (steps * step),
  };
}

function plot(description, { ticks, depth }, points, marks) {
  return h(
    "figure.chart",
    {},
    h(
      "svg",
      { role: "img", "aria-label": description },
      ticks.map((tick) => [
        h("line.grid", { x1: 0, x2: "100%", y1: at(depth(tick)), y2: at(depth(tick)) }),
        h("text", { x: -8, y: at(depth(tick)) }, number(tick)),
      ]),
      marks,
    ),
    h(
      "figcaption",
      {},
      h("span", {}, points[0].label),
      points.length > 1 && h("span", {}, points.at(-1).label),
    ),
  );
}

const tip = ({ label, value }) => h("title", {}, `${label}: ${number(value)}`);

/** `points` are `{ label, value }`, at least one. */
export function columnChart(name, points) {
  const highest = Math.max(...points.map(({ value }) => value));
  const axis = scale(0, highest);
  const width = 1 / points.length;
  const filled = Math.min(width * 0.76, 0.08);
  return plot(
    `${name}, at most ${highest}`,
    axis,
    points,
    points.map((point, place) =>
      h(
        "rect",
        {
          x: at((place + 0.5) * width - filled / 2),
          width: at(filled),
          rx: 2,
          y: at(axis.depth(point.value)),
          height: at(1 - axis.depth(point.value)),
        },
        tip(point),
      ),
    ),
  );
}

/** As `columnChart`, with at least two points. */
export function lineChart(name, points) {
  const values = points.map(({ value }) => value);
  const axis = scale(Math.min(...values), Math.max(...values));
  const x = (place) => at(place / (points.length - 1));
  const y = (place) => at(axis.depth(values[place]));
  return plot(`${name}, from ${values[0]} to ${values.at(-1)}`, axis, points, [
    values
      .slice(1)
      .map((_, place) => h("line.trend", { x1: x(place), y1: y(place), x2: x(place + 1), y2: y(place + 1) })),
    points.map((point, place) =>
      h("circle", { cx: x(place), cy: y(place), r: points.length > 50 ? 1.5 : 3.5 }, tip(point)),
    ),
  ]);
}

/** One bar, from `{ part: share }`. The part names its colour. */
export function splitBar(shares) {
  let start = 0;
  return h(
    "svg.bar",
    { "aria-hidden": true },
    Object.entries(shares).map(([part, share]) => {
      const rect = h("rect", { "data-part": part, x: at(start), width: at(share), height: "100%" });
      start += share;
      return rect;
    }),
  );
}

/** `rows` are `{ label, value }`, with `text` and `part` where the value or the usual colour will not do. */
export function barChart(rows, full = Math.max(...rows.map(({ value }) => value))) {
  return h(
    "dl.bars",
    {},
    rows.map(({ label, value, text = number(value), part = "value" }) => [
      h("dt", {}, label),
      h("dd", {}, splitBar({ [part]: value / (full || 1) }), h("span", {}, text)),
    ]),
  );
}
