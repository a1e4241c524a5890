// A site's run by day, and the chosen day's by hour.
import { get } from "./api.js";
import { speciesLabel } from "./catalogue.js";
import { field, fill, h, menu } from "./dom.js";
import { go } from "./places.js";
import { inWords, runChart } from "./run-chart.js";
import { dayName } from "./words.js";

const fullName = ({ day }) => dayName(day, { weekday: "short", year: "numeric" });
const hourName = ({ time }) => time.slice(11, 16);

export function runOf(site) {
  const element = h("div", { class: "run" });
  const wanted = { site: site.name, camera: null, until: null };
  let [chosenDay, turn, drawn] = [null, 0, null];
  const change = (changes) => (Object.assign(wanted, changes), draw());

  function reviewHour(hour) {
    const period = `${site.name}, ${dayName(hour.time)} ${hourName(hour)}`;
    go("review", {
      site: site.name,
      camera: wanted.camera,
      state: "all",
      start_s: hour.start_s,
      end_s: hour.end_s,
      period,
    });
  }

  function heading({ earlier, later }) {
    const cameras = [["", "Site total"], ...site.cameras.map(({ id, name }) => [id, name])];
    return h(
      "div",
      { class: "row" },
      h("h3", {}, "Run by day"),
      earlier && h("button", { onclick: () => change({ until: earlier }) }, "Earlier"),
      later && h("button", { onclick: () => change({ until: later }) }, "Later"),
      site.cameras.length > 1 &&
        field(
          "Of",
          menu(cameras, wanted.camera ?? "", (camera) => change({ camera })),
        ),
    );
  }

  function charts(days, chosen, hours) {
    const species = new Set(days.flatMap(({ fish }) => fish.map((each) => each.species)));
    const choose = ({ day }) => ((chosenDay = day), draw());
    return [
      runChart(days, { title: "Run by day", name: fullName, label: ({ day }) => dayName(day), chosen, choose }),
      h(
        "div",
        { class: "row" },
        h("h3", {}, `${fullName(chosen)}, by hour`),
        h("span", { class: "soft" }, inWords(chosen)),
      ),
      runChart(hours, { title: "Run by hour", name: hourName, label: hourName, choose: reviewHour }),
      h(
        "p",
        { class: "legend" },
        [...species].map(speciesLabel),
        h("span", { class: "species" }, h("i", { class: "unobserved" }), "not observed"),
      ),
    ];
  }

  async function draw() {
    const own = ++turn;
    const run = await get("days", wanted);
    const { days, undated } = run;
    const chosen = days.find(({ day }) => day === chosenDay) ?? days.findLast((each) => each.observed_s) ?? days.at(-1);
    const hours = chosen && (await get("hours", { ...wanted, until: null, day: chosen.day }));
    const state = JSON.stringify([wanted, run, hours]);
    if (own !== turn || state === drawn) return;
    drawn = state;
    const hadFocus = [...element.querySelectorAll("button, select")].indexOf(document.activeElement);
    const undatedWords = () => inWords({ ...undated, elapsed_s: undated.observed_s || 1 }).replace(/ \(.*/, "");
    fill(
      element,
      heading(run),
      chosen ? charts(days, chosen, hours) : h("p", { class: "soft" }, "No footage with a date has been counted here."),
      (undated.observed_s > 0 || undated.fish.length > 0) &&
        h("p", { class: "aside" }, `Undated footage, in no day above: ${undatedWords()}.`),
    );
    element.querySelectorAll("button, select")[hadFocus]?.focus({ preventScroll: true });
  }

  return { element, draw };
}
