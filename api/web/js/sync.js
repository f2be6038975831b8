// Follows `sync`: it sets the time, and says when what the page shows may be out of date.

import { socket, subscribe } from "./api.js";
import { h, patch } from "./dom.js";
import { ago, count, number } from "./format.js";
import { observeServerTime, serverNow } from "./server-time.js";

const SYNC = "subscription { sync { block headBlock chainTime caughtUp serverTime } }";
const HALTED_MS = 60_000;
const RETRY_MS = 2000;

function trouble(sync) {
  if (socket.online === false) return "No connection to the server. Reconnecting…";
  if (!sync) return null;
  if (sync.block === null) return "The index is starting and has read no block yet.";
  if (!sync.caughtUp) {
    const blocks = sync.headBlock - sync.block;
    const gap = blocks > 0 ? `${count(blocks, "block")} behind` : "not following";
    return `The index is ${gap} the chain. Games are shown as they were ${ago(sync.chainTime)}.`;
  }
  if (serverNow() - Date.parse(sync.chainTime) > HALTED_MS) {
    return `The Steem chain has halted. Its last block was made ${ago(sync.chainTime)}.`;
  }
  return null;
}

export async function followSync(banner, footer) {
  let sync = null;
  function render() {
    const text = trouble(sync);
    patch(banner, text && h("p", {}, text));
    patch(footer, "Reversi on the Steem blockchain", sync?.block && ` · block ${number(sync.block)}`);
  }
  function update(data) {
    sync = data.sync;
    observeServerTime(sync.serverTime);
    render();
  }
  socket.addEventListener("change", render);
  for (;;) {
    await subscribe(SYNC, {}, null, update).catch(console.warn);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
