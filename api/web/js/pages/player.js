import { account, gameUrl, viewer } from "../address.js";
import { query } from "../api.js";
import { lineChart } from "../charts.js";
import { h, patch } from "../dom.js";
import { day, signed } from "../format.js";
import { gameList } from "../game-list.js";
import { disc, empty, figures, notFound, panel, playerLink, setTitle, table } from "../parts.js";

const RECENT = 5;
const PLAYER = `query ($name: String!, $viewer: String!, $compare: Boolean!) {
  player(name: $name) {
    name rating rank wins draws losses gamesAsBlack gamesAsWhite
    ratingHistory(first: 200) { nodes { gameId color opponent result rating change createdAt } }
  }
  headToHead(player: $viewer, opponent: $name) @include(if: $compare) { wins draws losses }
}`;

function ratingChart(history) {
  const oldest = history.at(-1);
  return lineChart("Rating", [
    { label: day(oldest.createdAt), value: oldest.rating - oldest.change },
    ...history.toReversed().map(({ createdAt, rating }) => ({ label: day(createdAt), value: rating })),
  ]);
}

function result({ gameId, color, opponent, result, change }) {
  const outcome = result === "DRAW" ? "Drew" : result === color ? "Won" : "Lost";
  return [h("a", { href: gameUrl(gameId) }, outcome), playerLink(opponent), disc(color), signed(change)];
}

function record(name, { wins, draws, losses }) {
  if (wins + draws + losses === 0) return `You have no rated game against ${name}.`;
  return `Against ${name} you have won ${wins}, drawn ${draws} and lost ${losses}.`;
}

export async function playerPage({ view, signal }, name) {
  const compare = viewer() !== null && viewer() !== account(name);
  const { player, headToHead } = await query(PLAYER, { name, viewer: viewer() ?? "", compare }, signal);
  setTitle(player?.name ?? "No such player");
  if (!player) return patch(view, notFound("No such player", `${name} has not posted or joined a game.`));

  const history = player.ratingHistory.nodes;
  const games = gameList(signal, "No games yet.");
  patch(
    view,
    h("h1", {}, player.name),
    headToHead && h("p.muted", {}, record(player.name, headToHead)),
    figures({
      Rating: player.rating,
      Rank: player.rank ? `#${player.rank}` : "Unranked",
      "Won–drawn–lost": `${player.wins}–${player.draws}–${player.losses}`,
      "As Black–White": `${player.gamesAsBlack}–${player.gamesAsWhite}`,
    }),
    history.length
      ? h(
          "div.panels",
          {},
          panel("Rating by game", ratingChart(history)),
          panel(
            "Latest results",
            table(["Result", "Opponent", "Side", "Change"], history.slice(0, RECENT).map(result)),
          ),
        )
      : panel("Rating by game", empty("No rated game yet.")),
    h("h2", {}, "Games"),
    games.element,
  );
  games.show({ player: player.name });
}
