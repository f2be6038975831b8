// What the URL holds: `?as=alice#/path?option=value`.

function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export const account = (text) => text.trim().toLowerCase().replace(/^@/, "");

export function route() {
  const [path, options] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean).map(decode), options: new URLSearchParams(options) };
}

/** Keeps a page's options in the URL without adding to the history. */
export function saveOptions(options) {
  const [path] = location.hash.split("?");
  history.replaceState(null, "", `${path || "#/"}${options.size ? `?${options}` : ""}`);
}

/** The account whose side the page takes, or null for a spectator. */
export const viewer = () => account(new URLSearchParams(location.search).get("as") ?? "") || null;

export function setViewer(name) {
  const url = new URL(location);
  if (account(name)) url.searchParams.set("as", account(name));
  else url.searchParams.delete("as");
  history.replaceState(null, "", url);
}

/** `?as=` typed at the very end of a link lands after the `#`, where the next link would lose it. */
export function adoptViewer() {
  const { options } = route();
  if (!options.has("as")) return;
  setViewer(options.get("as"));
  options.delete("as");
  saveOptions(options);
}

export const gameUrl = (id) => `#/game/${id.split("/").map(encodeURIComponent).join("/")}`;
export const playerUrl = (name) => `#/player/${encodeURIComponent(name)}`;
