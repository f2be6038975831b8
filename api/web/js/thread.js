// What else was posted in a game: chat, and operations that were refused.

import { h } from "./dom.js";
import { count, moment } from "./format.js";
import { empty, panel, playerLink } from "./parts.js";
import { attemptText } from "./wording.js";

export const THREAD = `fragment Thread on Game {
  chat(first: $lines, newestFirst: true) {
    totalCount
    nodes { author permlink body time editedAt moveNumber }
  }
  refused: operations(first: $lines, newestFirst: true, refusedOnly: true) {
    totalCount
    nodes { author time reason attempt { kind square claimAgainst } }
  }
}`;

const when = (time) => h("time", { datetime: time }, moment(time));

/** Newest first. `more` is null once no longer page can be had. */
function lines({ nodes, totalCount }, line, more) {
  const older = totalCount - nodes.length;
  return [
    h("ol.lines", { tabindex: 0 }, nodes.map(line)),
    older > 0 &&
      h(
        "p.more",
        {},
        more ? h("button", { onclick: more }, "Show older") : `${count(older, "older comment")} on Steemit`,
      ),
  ];
}

export function chatPanel({ chat }, more) {
  const line = ({ author, permlink, body, time, editedAt, moveNumber }) =>
    h(
      "li",
      { "data-key": `${author}/${permlink}` },
      h(
        "p.byline",
        {},
        playerLink(author),
        moveNumber !== null && ` at move ${moveNumber + 1}`,
        editedAt && " (edited)",
        when(time),
      ),
      h("p.said", {}, body),
    );
  return panel("Chat", chat.totalCount ? lines(chat, line, more) : empty("Nobody has said anything yet."));
}

export function refusedPanel({ refused }, more) {
  const line = ({ author, time, reason, attempt }) =>
    h(
      "li",
      {},
      h("p.byline", {}, playerLink(author), ` ${attemptText(attempt)}`, when(time)),
      h("p.said", {}, reason),
    );
  return refused.totalCount > 0 && panel("Refused", lines(refused, line, more));
}
