// The lobby's form, and the `GameFilter` that it stands for.

import { h } from "./dom.js";
import { select } from "./parts.js";
import { ENDINGS, RESULTS } from "./wording.js";

const COMPARISONS = { moreThan: "More than", equalTo: "Exactly", lessThan: "Less than" };
const MINUTES_IN = { hour: 60, day: 1440, week: 10080 };
const DEFAULTS = { show: "now", orderBy: "NEWEST", minutesIs: "moreThan", ratingIs: "moreThan" };

function tabs(viewer) {
  return {
    now: ["Now", { status: ["OPEN", "ACTIVE"] }],
    open: ["Open", { status: ["OPEN"] }],
    claimable: ["Claimable", { claimable: true }],
    finished: ["Finished", { status: ["FINISHED"] }],
    all: ["All", {}],
    ...(viewer && {
      turn: ["Your move", { turnOf: viewer }],
      joinable: ["You can join", { joinableBy: viewer }],
    }),
  };
}

const field = (text, control) => h("label.field", {}, text, control);
const word = (name, placeholder) =>
  h("input", {
    name,
    placeholder,
    maxlength: 64,
    autocapitalize: "none",
    autocomplete: "off",
    spellcheck: "false",
  });
const comparison = (text, name) =>
  h(
    "div.field",
    {},
    text,
    h(
      "div.pair",
      {},
      select({ name: `${name}Is`, "aria-label": `Compare ${name}` }, COMPARISONS),
      h("input", { name, type: "number", min: 0, max: 99999, "aria-label": text }),
    ),
  );

export function filterForm(options, viewer) {
  const form = h(
    "form.filters",
    { onsubmit: (event) => event.preventDefault() },
    h(
      "div.tabs",
      { role: "radiogroup", "aria-label": "Show" },
      Object.entries(tabs(viewer)).map(([value, [text]]) =>
        h(
          "label",
          {},
          h("input", { type: "radio", name: "show", value, checked: value === DEFAULTS.show }),
          text,
        ),
      ),
    ),
    h(
      "details",
      {},
      h("summary.button", {}, "Filters"),
      h(
        "div.fields.panel",
        {},
        field("Player", word("player", "Anyone")),
        field(
          "Time control",
          select(
            { name: "preset" },
            {
              "": "Any",
              BLITZ: "Blitz",
              RAPID: "Rapid",
              STANDARD: "Standard",
              DAILY: "Daily",
              CUSTOM: "Custom",
            },
          ),
        ),
        comparison("Minutes", "minutes"),
        comparison("Either rating", "rating"),
        field("Invited", word("invited", "Anyone")),
        field("Tag", word("tag", "Any")),
        field("Result", select({ name: "result" }, { "": "Any", ...RESULTS })),
        field("Ending", select({ name: "endReason" }, { "": "Any", ...ENDINGS })),
        field(
          "Last active",
          select(
            { name: "active" },
            { "": "Any time", hour: "Within an hour", day: "Within a day", week: "Within a week" },
          ),
        ),
        field(
          "Order",
          select(
            { name: "orderBy" },
            {
              NEWEST: "Newest",
              OLDEST: "Oldest",
              RECENTLY_ACTIVE: "Recently active",
              DEADLINE: "Nearest deadline",
            },
          ),
        ),
      ),
    ),
  );
  for (const [name, value] of options) {
    const control = form.elements.namedItem(name);
    if (control) control.value = value;
  }
  form.querySelector("details").open = [...chosen(form).keys()].some((name) => name !== "show");
  return form;
}

/** The valid values that differ from the defaults. */
export function chosen(form) {
  const kept = ([name, value]) =>
    value.trim() && value !== DEFAULTS[name] && form.elements[name].validity?.valid !== false;
  return new URLSearchParams([...new FormData(form)].filter(kept));
}

export function readFilter(options, viewer) {
  const { show, orderBy, minutes, minutesIs, rating, ratingIs, active, ...rest } = {
    ...DEFAULTS,
    ...Object.fromEntries(options),
  };
  const filter = {
    ...tabs(viewer)[show][1],
    ...rest,
    minutes: minutes && { [minutesIs]: Number(minutes) },
    rating: rating && { [ratingIs]: Number(rating) },
    activeWithinMinutes: MINUTES_IN[active],
  };
  return { filter, orderBy };
}
