// Queries and subscriptions, all on one socket.

import { Socket } from "./socket.js";

const endpoint = new URL("../graphql", import.meta.url);
endpoint.protocol = endpoint.protocol.replace("http", "ws");

export const socket = new Socket(endpoint);
addEventListener("online", () => socket.retryNow());
document.addEventListener("visibilitychange", () => socket.retryNow());

/** Calls `next` with each answer's data until `signal` aborts. Rejects at the first error. */
export function subscribe(query, variables, signal, next) {
  return new Promise((resolve, reject) => {
    const receive = ({ data, errors }) => (errors ? reject(new Error(errors[0].message)) : next(data));
    socket.run({ query, variables }, signal, receive).then(resolve, reject);
  });
}

export function query(text, variables, signal) {
  return new Promise((resolve, reject) => subscribe(text, variables, signal, resolve).catch(reject));
}

/** For a subscription whose variables change: each call ends the last and gives the next one's signal. */
export function successive(signal) {
  let current;
  return () => {
    current?.abort();
    current = new AbortController();
    return AbortSignal.any([signal, current.signal]);
  };
}
