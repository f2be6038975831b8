// Draws a position.

import { h } from "./dom.js";

const COLORS = { B: "BLACK", W: "WHITE" };

export const squareName = (index) => "ABCDEFGH"[index % 8] + (Math.floor(index / 8) + 1);
export const discCount = (squares, color) => [...squares].filter((letter) => COLORS[letter] === color).length;

/** `squares` is the API's 64 characters. */
export function board(squares, { lastMove, legalMoves = [], turn } = {}) {
  const description = [
    `Black ${discCount(squares, "BLACK")}, White ${discCount(squares, "WHITE")}`,
    lastMove && `Last move ${squareName(lastMove.index)}`,
    legalMoves.length && `Legal moves ${legalMoves.map(squareName).join(", ")}`,
  ];
  return h(
    "div.board",
    { role: "img", "aria-label": description.filter(Boolean).join(". "), "data-turn": turn },
    [...squares].map((letter, index) =>
      h("div", {
        "data-square": squareName(index),
        "data-color": COLORS[letter],
        "data-last": index === lastMove?.index,
        "data-legal": legalMoves.includes(index),
      }),
    ),
  );
}

export function withCoordinates(boardElement) {
  const marks = (selector, text) =>
    h(
      selector,
      { "aria-hidden": true },
      [...text].map((mark) => h("span", {}, mark)),
    );
  return h("div.frame", {}, marks("div.files", "ABCDEFGH"), marks("div.ranks", "12345678"), boardElement);
}
