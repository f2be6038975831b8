// A graphql-transport-ws client. Whatever is unfinished when the socket drops is asked again on the next.

const PING_MS = 5000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** An error if the server closed over a message it could not read: sending that again would not help. */
function refusal(code, reason) {
  if (code === 1009) return new Error("The request is too large.");
  return code === 4400 ? new Error(reason || "The server could not read the request.") : null;
}

/** Fires `change` when `online` changes. It is null until the first attempt ends. */
export class Socket extends EventTarget {
  online = null;
  #url;
  #socket = null;
  #operations = new Map();
  #lastId = 0;
  #heard = false;
  #failures = 0;
  #timer;

  constructor(url) {
    super();
    this.#url = url;
    this.#connect();
  }

  /** Calls `next` with each result. Resolves when the server has no more; never settles once aborted. */
  run(payload, signal, next) {
    const { promise, resolve, reject } = Promise.withResolvers();
    if (signal?.aborted) return promise;
    const id = String(++this.#lastId);
    this.#operations.set(id, { payload, next, resolve, reject });
    if (this.online) this.#send({ id, type: "subscribe", payload });
    signal?.addEventListener("abort", () => {
      if (this.#operations.delete(id) && this.online) this.#send({ id, type: "complete" });
    });
    return promise;
  }

  /** Skips the wait before the next attempt. */
  retryNow() {
    if (!this.#socket) this.#connect();
  }

  #connect() {
    clearTimeout(this.#timer);
    this.#socket = new WebSocket(this.#url, "graphql-transport-ws");
    this.#socket.onopen = () => this.#send({ type: "connection_init" });
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ code, reason }) => this.#drop(refusal(code, reason));
    this.#heard = true;
    this.#timer = setInterval(() => this.#ping(), PING_MS);
  }

  // A socket can die without closing, as when a phone changes network. Only silence shows it.
  #ping() {
    if (!this.#heard) return this.#drop();
    this.#heard = false;
    if (this.online) this.#send({ type: "ping" });
  }

  #drop(error) {
    clearInterval(this.#timer);
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    if (error) {
      for (const operation of this.#operations.values()) operation.reject(error);
      this.#operations.clear();
    }
    // Spread out, so that a restarted server is not met by every page at once.
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.#connect(), wait);
    this.#setOnline(false);
  }

  #receive({ type, id, payload }) {
    this.#heard = true;
    const operation = this.#operations.get(id);
    if (type === "connection_ack") {
      this.#failures = 0;
      for (const [id, { payload }] of this.#operations) this.#send({ id, type: "subscribe", payload });
      this.#setOnline(true);
    } else if (type === "ping") {
      this.#send({ type: "pong" });
    } else if (type === "next") {
      operation?.next(payload);
    } else if (type === "complete") {
      this.#operations.delete(id);
      operation?.resolve();
    } else if (type === "error") {
      this.#operations.delete(id);
      operation?.reject(new Error(payload[0].message, { cause: payload }));
    }
  }

  #send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  #setOnline(online) {
    if (online === this.online) return;
    this.online = online;
    this.dispatchEvent(new Event("change"));
  }
}
