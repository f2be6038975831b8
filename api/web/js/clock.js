// A side's clock. It only shows the time: whether a game is over or claimable is for the server to say.

import { h, patch } from "./dom.js";
import { clockTime } from "./format.js";
import { serverNow } from "./server-time.js";

const WARNING_SECONDS = 30;
const TICK_MS = 100;

export const CLOCKS = `fragment Clocks on Clocks {
  black { running secondsLeft }
  white { running secondsLeft }
}`;

/** `clocks` is null before the join, and `secondsLeft` while the first move is exempt. */
export function clock(clocks, color, deadline) {
  const { running, secondsLeft = null } = clocks?.[color.toLowerCase()] ?? {};
  const element = h("span.clock", { role: "timer", "aria-label": `${color.toLowerCase()} clock` });
  if (running) {
    element.dataset.deadline = deadline;
    countDown(element);
  } else {
    element.textContent = secondsLeft === null ? "–:––" : clockTime(secondsLeft);
    element.dataset.state = secondsLeft === 0 ? "out" : "stopped";
    if (secondsLeft === null) element.title = "No time limit applies yet";
  }
  return element;
}

// Worked out from the deadline each time, so a late or skipped tick adds no error.
function countDown(element) {
  const seconds = Math.max(Math.ceil((Date.parse(element.dataset.deadline) - serverNow()) / 1000), 0);
  element.dataset.state = seconds < WARNING_SECONDS ? "warning" : "running";
  patch(element, clockTime(seconds));
}

export function startClocks() {
  setInterval(() => document.querySelectorAll(".clock[data-deadline]").forEach(countDown), TICK_MS);
}
