// The menus that choose which passages the queue and the grid hold.
import { cameraOptions, speciesOptions } from "./catalogue.js";
import { field, h, menu } from "./dom.js";
import { go, link } from "./places.js";
import { NOT_A_FISH } from "./words.js";

const STATES = [
  ["", "Unreviewed"],
  ["reviewed", "Reviewed"],
  ["all", "All"],
];
const ORDERS = [
  ["", "By doubt"],
  ["time", "By time"],
];
const DIRECTIONS = [
  ["", "Either"],
  ["up", "Up"],
  ["down", "Down"],
  ["rejected", "Rejected"],
];

export function filters(view, { first, like, ...query }, ...more) {
  const choice = (label, key, options) =>
    field(
      label,
      menu(options, query[key] ?? "", (value) => go(view, { ...query, [key]: value })),
    );
  const wider = { ...query, site: null, start_s: null, end_s: null, period: null };
  return h(
    "div",
    { class: "filters" },
    choice("Show", "state", STATES),
    query.state ? null : choice("Order", "order", ORDERS),
    choice("Camera", "camera", [["", "All"], ...cameraOptions()]),
    choice("Species", "species", [["", "All"], ...speciesOptions(), [NOT_A_FISH, NOT_A_FISH]]),
    choice("Direction", "direction", DIRECTIONS),
    query.period
      ? h("a", { class: "chip", href: link(view, wider), title: "Show all times" }, query.period, " ✕")
      : null,
    more,
  );
}
