// A game's state in words, for a spectator or for one of its players.

import { label, timeLimit } from "./format.js";

export const SUMMARY = `fragment Summary on Game {
  id title status black white turn result endReason claimable invites preset timeoutMinutes clockMinutes
  score { black white } blackPlayer { rating } whitePlayer { rating }
}`;

export const RESULTS = { BLACK: "Black won", WHITE: "White won", DRAW: "Draw" };
export const ENDINGS = { NO_MOVES: "Played out", TIMEOUT: "On time" };

const OTHER = { BLACK: "WHITE", WHITE: "BLACK" };
const nameOf = (game, color) => game[color.toLowerCase()];

export const titleOf = (game) => game.title.trim() || `Game by ${game.black}`;

export function timeControl(game) {
  if (game.clockMinutes) return `${timeLimit(game.clockMinutes)} each for the game`;
  const limit = `${timeLimit(game.timeoutMinutes)} a move`;
  return game.preset === "CUSTOM" ? limit : `${label(game.preset)} · ${limit}`;
}

/** The text, and a tone to colour it by. */
export function status(game, viewer) {
  const seat = viewer && ["BLACK", "WHITE"].find((color) => nameOf(game, color) === viewer);
  const who = (color) => (!seat ? nameOf(game, color) : color === seat ? "You" : "Opponent");

  if (game.status === "CANCELLED") return { tone: "over", text: "Cancelled · The post was deleted" };
  if (game.status === "OPEN") {
    const awaited = game.invites.length ? game.invites.join(" or ") : "an opponent";
    return { tone: "open", text: `Waiting for ${awaited}` };
  }
  if (game.claimable) {
    const text = `${who(game.turn)} ran out of time · ${who(OTHER[game.turn])} can claim the win`;
    return { tone: "claimable", text };
  }
  if (game.status === "ACTIVE") {
    return { tone: "live", text: game.turn === seat ? "Your move" : `${who(game.turn)} to move` };
  }
  if (game.result === "DRAW") return { tone: "over", text: `Draw · ${game.score.black} discs each` };

  const discs = (color) => game.score[color.toLowerCase()];
  const side = seat || game.result;
  const why =
    game.endReason === "TIMEOUT"
      ? `${who(OTHER[game.result])} ran out of time`
      : `${discs(side)} to ${discs(OTHER[side])} on discs`;
  const outcome = side === game.result ? "won" : "lost";
  return { tone: seat ? outcome : "over", text: `${who(side)} ${outcome} · ${why}` };
}

export function attemptText({ kind, square, claimAgainst }) {
  if (kind === "MOVE") return square ? `tried to play ${square}` : "tried to move";
  if (kind === "CLAIM") return `tried to claim${claimAgainst ? ` against ${label(claimAgainst)}` : ""}`;
  return `tried to ${kind.toLowerCase()}`;
}
