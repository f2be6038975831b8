import { query } from "../api.js";
import { splitBar } from "../charts.js";
import { h, patch } from "../dom.js";
import { empty, playerLink, setTitle, table } from "../parts.js";

const LEADERBOARD = `query ($after: String) {
  leaderboard(first: 50, after: $after) {
    nodes { rank name rating wins draws losses }
    pageInfo { hasNextPage endCursor }
  }
}`;

function row({ rank, name, rating, wins, draws, losses }) {
  const games = wins + draws + losses;
  const record = splitBar({ value: wins / games, DRAW: draws / games, lost: losses / games });
  return [rank, playerLink(name), h("strong", {}, rating), wins, draws, losses, record];
}

export async function leaderboardPage({ view, signal, fail }) {
  async function load(earlier, after) {
    const { nodes, pageInfo } = (await query(LEADERBOARD, { after }, signal)).leaderboard;
    const players = [...earlier, ...nodes];
    const more = () => load(players, pageInfo.endCursor).catch(fail);
    patch(
      view,
      h("h1", {}, "Leaderboard"),
      h("p.muted", {}, "Elo from 1200. Games count in the order of their posts, so past ratings can change."),
      players.length
        ? h(
            "div.leaderboard.panel",
            {},
            table(["#", "Player", "Rating", "Won", "Drawn", "Lost", "Record"], players.map(row)),
          )
        : empty("Nobody has finished a rated game yet."),
      pageInfo.hasNextPage && h("p.more", {}, h("button", { onclick: more }, "Show more")),
    );
  }
  setTitle("Leaderboard");
  await load([], null);
}
