// The server's time, counted on with the monotonic clock. The device's own date is never read.

const SAMPLES = 10;
const offsets = [];
const first = Promise.withResolvers();

export const serverTimeKnown = first.promise;

export function observeServerTime(serverTime) {
  offsets.push(Date.parse(serverTime) - performance.now());
  if (offsets.length > SAMPLES) offsets.shift();
  first.resolve();
}

/** Milliseconds since 1970. Await `serverTimeKnown` first. */
export function serverNow() {
  // Delay can only make a sample look older, so the largest offset is the truest.
  return performance.now() + Math.max(...offsets);
}
