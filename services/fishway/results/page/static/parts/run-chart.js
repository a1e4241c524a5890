// Bars of fish by interval: up above the axis and down below it, with time not watched hatched.
import { colourOf } from "./catalogue.js";
import { clamp, h } from "./dom.js";
import { duration, number, percent } from "./words.js";

const MOST_LABELS = 8;

export const total = (fish, direction, key = "number") =>
  fish.reduce((sum, each) => sum + (!direction || each.direction === direction ? each[key] : 0), 0);

export function inWords({ fish, observed_s, elapsed_s }) {
  if (!elapsed_s) return "still to come";
  if (!observed_s && !fish.length) return "not observed";
  const watched = `observed ${duration(observed_s)} (${percent(observed_s / elapsed_s)})`;
  return `${number(total(fish, "up"))} up, ${number(total(fish, "down"))} down, ${watched}`;
}

function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10].map((factor) => Math.ceil(factor * power)).find((limit) => limit >= most);
}

// `name` and `label` word an interval in full and for the axis.
export function runChart(intervals, { title, name, label, chosen, choose }) {
  const most = (direction) => Math.max(...intervals.map(({ fish }) => total(fish, direction)));
  const up = roundUp(most("up"));
  const down = roundUp(Math.max(most("down"), up / 6));
  const readout = h("p", { class: "readout" }, "\u00a0");
  const every = Math.ceil(intervals.length / MOST_LABELS);

  function stack(fish, direction, limit) {
    const part = (each) =>
      h("i", { style: { height: `${(100 * each.number) / limit}%`, background: colourOf(each.species) } });
    return h(
      "span",
      { class: direction, style: { flex: limit } },
      fish.filter((each) => each.direction === direction).map(part),
    );
  }

  function column(interval, place) {
    const words = `${name(interval)}: ${inWords(interval)}`;
    const missed = interval.elapsed_s ? 1 - interval.observed_s / interval.elapsed_s : 0;
    const say = () => (readout.textContent = words);
    const attributes = { "aria-label": words, "aria-pressed": chosen && String(interval === chosen) };
    const isFirstStop = chosen ? interval === chosen : place === 0;
    return h(
      "button",
      {
        ...attributes,
        tabindex: isFirstStop ? 0 : -1,
        onclick: () => choose(interval),
        onpointerenter: say,
        onfocus: say,
      },
      h("b", { class: "unobserved", style: { height: `${100 * missed}%` } }),
      stack(interval.fish, "up", up),
      stack(interval.fish, "down", down),
      place % every === 0 && h("small", {}, label(interval)),
    );
  }

  const columns = intervals.map(column);
  function walk(event) {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (steps) columns[clamp(columns.indexOf(event.target) + steps, 0, columns.length - 1)].focus();
  }
  const axis = h(
    "div",
    { class: "axis", "aria-hidden": "true" },
    h("span", { style: { flex: up } }, h("span", {}, `${number(up)} ↑`), h("span", {}, "0")),
    h("span", { style: { flex: down } }, h("span", {}), h("span", {}, `${number(down)} ↓`)),
  );
  const bars = h("div", { class: "bars", role: "group", "aria-label": title, onkeydown: walk }, columns);
  return h("figure", { class: "chart" }, h("div", { class: "plot" }, axis, bars), readout);
}
