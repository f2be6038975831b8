// A live list of games, each with a small board.

import { gameUrl, viewer } from "./address.js";
import { subscribe, successive } from "./api.js";
import { board } from "./board.js";
import { CLOCKS, clock } from "./clock.js";
import { h, patch } from "./dom.js";
import { count, number } from "./format.js";
import { disc, empty, failure, loading } from "./parts.js";
import { SUMMARY, status, timeControl, titleOf } from "./wording.js";

const PAGE = 24;
const LARGEST_PAGE = 200;
const LOBBY = `subscription ($filter: GameFilter, $orderBy: GameOrder!, $first: Int!) {
  lobby(filter: $filter, orderBy: $orderBy, first: $first) {
    totalCount
    nodes { ...Summary board deadline lastMove { index } clocks { ...Clocks } }
  }
} ${SUMMARY} ${CLOCKS}`;

function side(game, color) {
  const key = color.toLowerCase();
  return h(
    "div.side",
    {},
    disc(color),
    game[key] ? h("span.name", {}, game[key]) : h("span.name.muted", {}, "Open seat"),
    h("span.rating", {}, game[`${key}Player`]?.rating),
    game.status === "ACTIVE" && clock(game.clocks, color, game.deadline),
    h("span.score", {}, game.score[key]),
  );
}

function card(game) {
  const { tone, text } = status(game, viewer());
  return h(
    "a.card.panel",
    { href: gameUrl(game.id), "data-key": game.id },
    board(game.board, { lastMove: game.lastMove }),
    h(
      "div.about",
      {},
      h("h3", {}, titleOf(game)),
      h("p.muted", {}, timeControl(game)),
      side(game, "BLACK"),
      side(game, "WHITE"),
    ),
    h("p.status", { "data-tone": tone }, text),
  );
}

/** Gives the list's element, and `show` to choose or change its games. */
export function gameList(signal, emptyText) {
  const element = h("div.games", {}, loading());
  const nextSignal = successive(signal);

  function show(filter, orderBy = "NEWEST", first = PAGE) {
    // A subscription follows only the first page, so "more" asks for a longer one.
    const more = () => show(filter, orderBy, Math.min(first + PAGE, LARGEST_PAGE));
    function render({ lobby: { nodes, totalCount } }) {
      if (!nodes.length) return patch(element, empty(emptyText));
      const partial = nodes.length < totalCount;
      patch(
        element,
        h("div.cards", {}, nodes.map(card)),
        h(
          "p.more",
          {},
          `${partial ? `${number(nodes.length)} of ` : ""}${count(totalCount, "game")}`,
          partial && first < LARGEST_PAGE && h("button", { onclick: more }, "Show more"),
        ),
      );
    }
    subscribe(LOBBY, { filter, orderBy, first }, nextSignal(), render).catch((error) =>
      patch(
        element,
        failure(error, () => show(filter, orderBy, first)),
      ),
    );
  }
  return { element, show };
}
