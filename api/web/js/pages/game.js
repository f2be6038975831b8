import { viewer } from "../address.js";
import { subscribe, successive } from "../api.js";
import { board, discCount, withCoordinates } from "../board.js";
import { CLOCKS, clock } from "../clock.js";
import { h, patch } from "../dom.js";
import { moment } from "../format.js";
import { disc, empty, notFound, panel, playerLink, setTitle } from "../parts.js";
import { lastStop, moveList, onArrowKeys, positionAt, replayControls, stepAt } from "../replay.js";
import { THREAD, chatPanel, refusedPanel } from "../thread.js";
import { SUMMARY, status, timeControl, titleOf } from "../wording.js";

const LINES = 25;
const MOST_LINES = 200;
const GAME = `subscription ($id: ID!, $lines: Int!) {
  game(id: $id) {
    ...Summary ...Thread
    board legalMoves deadline createdAt tamperedBy
    links { client steemit }
    clocks { ...Clocks }
    start: position(moveCount: 0) { board clocks { ...Clocks } }
    moves { color index square board secondsSpent late clocks { ...Clocks } }
    passes { color afterMove }
  }
} ${SUMMARY} ${THREAD} ${CLOCKS}`;

function seat(game, position, color) {
  const key = color.toLowerCase();
  return h(
    "div.seat",
    { "data-key": color },
    disc(color),
    h("span.score", { title: "Discs" }, discCount(position.board, color)),
    game[key] ? playerLink(game[key]) : h("span.name.muted", {}, "Open seat"),
    h("span.rating", { title: "Rating" }, game[`${key}Player`]?.rating),
    clock(position.clocks, color, game.deadline),
  );
}

function heading(game) {
  const { tone, text } = status(game, viewer());
  const playable = game.status === "OPEN" || game.status === "ACTIVE";
  const link = (selector, href, text) => h(selector, { href, rel: "noreferrer" }, text);
  return h(
    "header.heading",
    {},
    h("h1", {}, titleOf(game)),
    h("p.muted", {}, `${timeControl(game)} · Posted ${moment(game.createdAt)}`),
    h("p.status", { role: "status", "data-tone": tone }, text),
    game.status === "ACTIVE" &&
      game.tamperedBy.length > 0 &&
      h("p.muted", {}, `Lost the right to claim on time by tampering: ${game.tamperedBy.join(", ")}.`),
    h(
      "p.links",
      {},
      playable && link("a.button.primary", game.links.client, "Play in the browser client"),
      link("a.button", game.links.steemit, "Open on Steemit"),
    ),
  );
}

export async function gamePage({ view, signal, fail }, author, permlink) {
  const id = `${author}/${permlink}`;
  const nextSignal = successive(signal);
  let game = null;
  let step = null;
  let lines = LINES;

  function goTo(stop) {
    step = stepAt(game, stop);
    render();
  }

  function render() {
    setTitle(game ? titleOf(game) : "No such game");
    if (!game) {
      return patch(
        view,
        notFound("No such game", `${id} is not in the index. If it was just posted, it will appear here.`),
      );
    }
    const position = positionAt(game, step);
    const more = lines < MOST_LINES ? () => follow(lines * 2) : null;
    patch(
      view,
      h(
        "article.game",
        {},
        heading(game),
        h(
          "div.table",
          {},
          seat(game, position, "WHITE"),
          withCoordinates(board(position.board, position)),
          seat(game, position, "BLACK"),
          replayControls(game, step, goTo),
        ),
        h(
          "div.record",
          {},
          panel("Moves", game.moves.length ? moveList(game, step, goTo) : empty("No moves yet.")),
          chatPanel(game, more),
          refusedPanel(game, more),
        ),
      ),
    );
  }

  // Each message is the whole game, so a reconnect or a fork needs no catching up.
  function follow(wanted) {
    lines = wanted;
    subscribe(GAME, { id, lines }, nextSignal(), (data) => {
      game = data.game;
      // A fork can take back the move that is being shown.
      step = game && step !== null ? stepAt(game, step) : null;
      render();
    }).catch((error) => {
      game = null;
      fail(error);
    });
  }

  onArrowKeys(signal, (by) => game && goTo((step ?? lastStop(game)) + by));
  follow(LINES);
}
