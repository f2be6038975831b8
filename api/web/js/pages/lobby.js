import { saveOptions, viewer } from "../address.js";
import { h } from "../dom.js";
import { chosen, filterForm, readFilter } from "../filters.js";
import { gameList } from "../game-list.js";
import { setTitle } from "../parts.js";

export async function lobbyPage({ view, options, signal }) {
  const form = filterForm(options, viewer());
  const games = gameList(signal, "No games match. New ones appear here as they are posted.");
  function apply() {
    const options = chosen(form);
    const { filter, orderBy } = readFilter(options, viewer());
    saveOptions(options);
    games.show(filter, orderBy);
  }
  form.addEventListener("input", apply);
  setTitle("Games");
  view.replaceChildren(h("h1", {}, "Games"), form, games.element);
  apply();
}
