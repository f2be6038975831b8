import { saveOptions } from "../address.js";
import { query, successive } from "../api.js";
import { barChart, columnChart, splitBar } from "../charts.js";
import { h, patch } from "../dom.js";
import { clockTime, day, label, number, percent } from "../format.js";
import { empty, figures, loading, panel, select, setTitle, table } from "../parts.js";
import { serverNow } from "../server-time.js";
import { ENDINGS, RESULTS } from "../wording.js";

const DAY_MS = 86_400_000;
const RANGES = { 7: "Last 7 days", 30: "Last 30 days", 365: "Last year", all: "All time" };
const STATS = `query ($since: Date) {
  stats(since: $since) {
    secondsPerMove
    days { day games activePlayers }
    results { result games }
    endReasons { endReason games }
    presets { preset games timeouts secondsPerMove }
    openings(first: 8) { opening games blackWinRate drawRate whiteWinRate }
    refusals { verdict operations }
  }
}`;

const total = (rows, field) => rows.reduce((sum, row) => sum + row[field], 0);
const thinking = (seconds) => (seconds === null ? "–" : clockTime(Math.round(seconds)));

/** The API leaves out days on which nobody played, and a time axis needs them. */
function daily(days, field) {
  const values = new Map(days.map((row) => [Date.parse(row.day), row[field]]));
  const points = [];
  for (let time = Date.parse(days[0].day); time <= Date.parse(days.at(-1).day); time += DAY_MS) {
    points.push({ label: day(time), value: values.get(time) ?? 0 });
  }
  return points;
}

function charts({ days, results, endReasons, presets, openings, refusals, secondsPerMove }) {
  const finished = total(results, "games");
  const chart = (title, rows, draw) => panel(title, rows.length ? draw(rows) : empty("None in this period."));
  const bars = (title, rows, bar, full) => chart(title, rows, () => barChart(rows.map(bar), full));
  const byDay = (title, field) => chart(title, days, () => columnChart(title, daily(days, field)));
  const share = (value) => ({ value, text: `${number(value)} · ${percent(value / (finished || 1))}` });
  const opening = ({ opening, games, blackWinRate: BLACK, drawRate: DRAW, whiteWinRate: WHITE }) => [
    number(games),
    h("code", {}, opening),
    percent(BLACK),
    splitBar({ BLACK, DRAW, WHITE }),
    percent(WHITE),
  ];
  return [
    figures({
      "Games posted": number(total(days, "games")),
      "Games finished": number(finished),
      "Mean time a move": thinking(secondsPerMove),
      "Refused operations": number(total(refusals, "operations")),
    }),
    h(
      "div.panels",
      {},
      byDay("Games by day", "games"),
      byDay("Active players by day", "activePlayers"),
      bars(
        "Results",
        results,
        ({ result, games }) => ({ label: RESULTS[result], part: result, ...share(games) }),
        finished,
      ),
      bars(
        "Endings",
        endReasons,
        ({ endReason, games }) => ({ label: ENDINGS[endReason], ...share(games) }),
        finished,
      ),
      bars(
        "Lost on time",
        presets,
        ({ preset, games, timeouts }) => ({
          label: label(preset),
          value: timeouts / (games || 1),
          text: `${number(timeouts)} of ${number(games)}`,
        }),
        1,
      ),
      bars("Thinking time a move", presets, ({ preset, secondsPerMove }) => ({
        label: label(preset),
        value: secondsPerMove ?? 0,
        text: thinking(secondsPerMove),
      })),
      chart("Openings", openings, () =>
        table(["Games", "Opening", "Black", "Wins", "White"], openings.map(opening)),
      ),
      bars("Refusals", refusals, ({ verdict, operations }) => ({ label: label(verdict), value: operations })),
    ),
  ];
}

export async function statsPage({ view, options, signal, fail }) {
  const range = select({ "aria-label": "Period", oninput: () => load().catch(fail) }, RANGES);
  const body = h("div.page", {}, loading());
  const nextSignal = successive(signal);

  async function load() {
    const days = Number(range.value);
    const since = days ? new Date(serverNow() - (days - 1) * DAY_MS).toISOString().slice(0, 10) : null;
    saveOptions(new URLSearchParams(days ? { days } : {}));
    const { stats } = await query(STATS, { since }, nextSignal());
    const quiet = !stats.days.length && !stats.refusals.length && !total(stats.results, "games");
    patch(body, quiet ? empty("Nobody played in this period.") : charts(stats));
  }

  range.value = Object.hasOwn(RANGES, options.get("days")) ? options.get("days") : "all";
  setTitle("Statistics");
  view.replaceChildren(h("div.titled", {}, h("h1", {}, "Statistics"), range), body);
  await load();
}
