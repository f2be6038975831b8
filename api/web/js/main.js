// Shows the page that the URL names.

import { adoptViewer, route, setViewer, viewer } from "./address.js";
import { successive } from "./api.js";
import { startClocks } from "./clock.js";
import { h } from "./dom.js";
import { gamePage } from "./pages/game.js";
import { leaderboardPage } from "./pages/leaderboard.js";
import { lobbyPage } from "./pages/lobby.js";
import { playerPage } from "./pages/player.js";
import { statsPage } from "./pages/stats.js";
import { failure, loading, notFound, setTitle } from "./parts.js";
import { serverTimeKnown } from "./server-time.js";
import { followSync } from "./sync.js";

// By the path's first part and the number of parts after it.
const PAGES = new Map([
  ["/0", lobbyPage],
  ["game/2", gamePage],
  ["player/1", playerPage],
  ["leaderboard/0", leaderboardPage],
  ["stats/0", statsPage],
]);

const main = document.querySelector("main");
const viewerForm = document.querySelector("#viewer");
const nextSignal = successive(new AbortController().signal);

async function missingPage({ view }) {
  setTitle("No such page");
  view.replaceChildren(notFound("No such page", "The link may be mistyped."));
}

async function show() {
  adoptViewer();
  viewerForm.elements.as.value = viewer() ?? "";
  const {
    path: [name = "", ...parts],
    options,
  } = route();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  // Aborting the signal ends the last page's subscriptions and listeners.
  const signal = nextSignal();
  const view = h("div.page", {}, loading());
  const fail = (error) => view.replaceChildren(failure(error, show));
  main.replaceChildren(view);
  await serverTimeKnown;
  const page = PAGES.get(`${name}/${parts.length}`) ?? missingPage;
  if (!signal.aborted) page({ view, options, signal, fail }, ...parts).catch(fail);
}

addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
viewerForm.addEventListener("submit", (event) => {
  event.preventDefault();
  setViewer(viewerForm.elements.as.value);
  show();
});

followSync(document.querySelector("#banner"), document.querySelector("#footer"));
startClocks();
show();
