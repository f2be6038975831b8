// Numbers and times as text.

import { serverNow } from "./server-time.js";

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const twoDigits = (value) => String(value).padStart(2, "0");

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const signed = (value) => (value < 0 ? `−${-value}` : `+${value}`);

/** `NOT_YOUR_TURN` as `Not your turn`. */
export const label = (name) => name[0] + name.slice(1).toLowerCase().replaceAll("_", " ");

export const day = (time) =>
  new Date(time).toLocaleDateString("en", { dateStyle: "medium", timeZone: "UTC" });
export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** `4:07`, `1:04:07` or `2d 1:04:07`. */
export function clockTime(seconds) {
  const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(
    Math.floor,
  );
  if (seconds < 3600) return `${minutes}:${twoDigits(seconds % 60)}`;
  return `${days ? `${days}d ` : ""}${hours}:${twoDigits(minutes)}:${twoDigits(seconds % 60)}`;
}

export function timeLimit(minutes) {
  if (minutes % 1440 === 0) return count(minutes / 1440, "day");
  return minutes % 60 === 0 ? count(minutes / 60, "hour") : `${minutes} min`;
}

export function ago(time) {
  const seconds = Math.max((serverNow() - Date.parse(time)) / 1000, 0);
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? UNITS.at(-1);
  return `${count(Math.floor(seconds / length), unit)} ago`;
}
