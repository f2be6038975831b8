// Stepping through a game. Step 0 is the start and step n follows move n; null is the game as it is now.

import { h } from "./dom.js";
import { clockTime, label } from "./format.js";

const KEYS = { ArrowLeft: -1, ArrowRight: 1 };

export function positionAt(game, step) {
  if (step === null) return { ...game, lastMove: game.moves.at(-1) };
  const lastMove = game.moves[step - 1];
  // A move made before the join has no clocks, and used no time.
  return { board: (lastMove ?? game.start).board, clocks: lastMove?.clocks ?? game.start.clocks, lastMove };
}

/** The slider has one stop after the last move, since clocks run on from there. */
export const lastStop = (game) => game.moves.length + 1;

export const stepAt = (game, stop) => (stop >= lastStop(game) ? null : Math.max(stop, 0));

/** Calls `moveBy` for an arrow key, unless the key is meant for a field or for the browser. */
export function onArrowKeys(signal, moveBy) {
  addEventListener(
    "keydown",
    (event) => {
      const taken =
        event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input");
      if (taken || !KEYS[event.key]) return;
      event.preventDefault();
      moveBy(KEYS[event.key]);
    },
    { signal },
  );
}

function caption(game, step) {
  if (step === null) return game.status === "OPEN" || game.status === "ACTIVE" ? "Live" : "End of the game";
  if (step === 0) return "Before the first move";
  const move = game.moves[step - 1];
  return `Move ${step} of ${game.moves.length} · ${label(move.color)} ${move.square} in ${clockTime(move.secondsSpent)}`;
}

export function replayControls(game, step, goTo) {
  const [stop, last, text] = [step ?? lastStop(game), lastStop(game), caption(game, step)];
  // `disabled` would drop the focus on reaching either end.
  const button = (name, symbol, target) =>
    h(
      "button",
      { "aria-label": name, "aria-disabled": stepAt(game, target) === step, onclick: () => goTo(target) },
      symbol,
    );
  return h(
    "div.replay",
    {},
    button("First position", "«", 0),
    button("Previous move", "‹", stop - 1),
    h("input", {
      type: "range",
      min: 0,
      max: last,
      value: stop,
      "aria-label": "Replay",
      "aria-valuetext": text,
      oninput: (event) => goTo(event.target.valueAsNumber),
    }),
    button("Next move", "›", stop + 1),
    button("Latest position", "»", last),
    h("p.caption", {}, text),
  );
}

export function moveList(game, step, goTo) {
  const passes = new Map(game.passes.map((pass) => [pass.afterMove, pass.color]));
  // Not tab stops: there can be sixty, and the arrow keys reach them all.
  return h(
    "ol.moves",
    {},
    game.moves.map((move, number) =>
      h(
        "li",
        {},
        h(
          "button",
          {
            tabindex: -1,
            "data-color": move.color,
            "aria-current": step === number + 1,
            onclick: () => goTo(number + 1),
          },
          h("small", {}, number + 1),
          move.square,
        ),
        move.late && h("span.mark", { title: "Played after the deadline, before anyone claimed" }, "late"),
        passes.has(number) && h("span.mark", {}, `${label(passes.get(number))} passes`),
      ),
    ),
  );
}
