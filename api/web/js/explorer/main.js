// Runs what is in the editors and shows the answers, newest first.

import { socket } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { empty } from "../parts.js";
import { EXAMPLES } from "./examples.js";
import { browseSchema } from "./schema.js";

const KEPT_ANSWERS = 50;

const elements = Object.fromEntries([...document.querySelectorAll("[id]")].map((each) => [each.id, each]));
const { examples, query, variables, stop, state, results, schema, search } = elements;
let running = null;

const waiting = () => (socket.online === false ? "Reconnecting…" : "Waiting for an answer…");

function readVariables() {
  try {
    const value = JSON.parse(variables.value.trim() || "{}");
    if (value?.constructor === Object) return value;
  } catch (error) {
    throw new Error(`The variables are not valid JSON: ${error.message}`);
  }
  throw new Error('The variables must be an object, such as {"name": "alice"}.');
}

function show(answer) {
  results.prepend(h("pre", { "data-failed": "errors" in answer }, JSON.stringify(answer, null, 2)));
  results.children[KEPT_ANSWERS]?.remove();
}

function finish(text) {
  running?.abort();
  running = null;
  stop.ariaDisabled = "true";
  state.textContent = text;
}

async function run() {
  finish(waiting());
  running = new AbortController();
  stop.ariaDisabled = "false";
  results.replaceChildren();
  const start = performance.now();
  let answers = 0;
  let failed = false;
  try {
    await socket.run({ query: query.value, variables: readVariables() }, running.signal, (answer) => {
      show(answer);
      failed = "errors" in answer;
      state.textContent = `Listening · ${count(++answers, "answer")}`;
    });
    finish(failed ? "Failed" : `Answered in ${Math.round(performance.now() - start)} ms`);
  } catch (error) {
    show({ errors: error.cause ?? [{ message: error.message }] });
    finish("Failed");
  }
}

function loadExample() {
  const example = EXAMPLES[examples.value];
  query.value = example.query;
  variables.value = example.variables ? JSON.stringify(example.variables, null, 2) : "";
}

examples.append(...Object.keys(EXAMPLES).map((name) => h("option", {}, name)));
examples.addEventListener("change", loadExample);
elements.run.addEventListener("click", run);
stop.addEventListener("click", () => running && finish("Stopped"));
socket.addEventListener("change", () => {
  if (running) state.textContent = waiting();
});
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
});

loadExample();
browseSchema(schema, search).catch((error) => schema.replaceChildren(empty(error.message)));
