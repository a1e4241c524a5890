// Figures and decisions in words.
export const UNKNOWN = "unknown";
export const NOT_A_FISH = "not a fish";
export const ARROWS = { up: "↑", down: "↓" };

export const number = (value) => Math.round(value).toLocaleString("en").replace("-", "−");

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Rounding never turns some into none, or nearly all into all.
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 0.9999 ? ">99%" : `${Math.round(100 * share)}%`;
}

// The server writes times by the site's clock, which the browser's own zone must not change.
export const moment = (iso) => iso.slice(0, 19).replace("T", " ");

export const dayName = (iso, more = {}) =>
  new Date(iso.slice(0, 10)).toLocaleDateString("en-GB", { timeZone: "UTC", day: "numeric", month: "short", ...more });

export function clock(seconds, digits = 0) {
  const rounded = Math.floor(Math.max(seconds, 0) * 10 ** digits + 1e-6) / 10 ** digits;
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${+(seconds / 3600).toFixed(1)} h`;
}

export function verdict({ direction, species }) {
  if (species == null) return "back to the machine";
  return direction ? `${species}, ${direction}` : "no passage";
}

export const when = (passage) => (passage.time ? moment(passage.time) : `undated, ${clock(passage.offset_s)} in`);
