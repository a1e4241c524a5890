// Each site: its totals, its cameras' pictures and health, and its run.
import { get } from "../parts/api.js";
import { cameraWithId, speciesLabel } from "../parts/catalogue.js";
import { fill, h, table } from "../parts/dom.js";
import { link } from "../parts/places.js";
import { inWords, total } from "../parts/run-chart.js";
import { runOf } from "../parts/run.js";
import { moment, number, percent } from "../parts/words.js";

const STANDING_EVERY_MS = 3000;
const RUNS_EVERY = 10; // times that

const health = ({ quality, reason }) =>
  h("span", { class: `health ${reason === "recordings only" ? "idle" : quality}` }, reason || "counting");

function figures({ fish, today }, isLive) {
  const [up, down] = [total(fish, "up"), total(fish, "down")];
  const figure = (label, value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const bySpecies = (name) => {
    const own = fish.filter(({ species }) => species === name);
    const [ups, downs] = [total(own, "up"), total(own, "down")];
    return [speciesLabel(name), ...[ups, downs, ups - downs, total(own, null, "reviewed")].map(number)];
  };
  const names = new Set(fish.toSorted((one, other) => other.number - one.number).map(({ species }) => species));
  return [
    h(
      "dl",
      { class: "figures" },
      figure("Net upstream", number(up - down)),
      figure("Up", number(up)),
      figure("Down", number(down)),
      figure("Reviewed", up + down ? percent(total(fish, null, "reviewed") / (up + down)) : "–"),
    ),
    isLive && h("p", { class: "soft" }, `Today: ${inWords(today)}`),
    names.size > 0 && table(["Species", "Up", "Down", "Net", "Reviewed"], [...names].map(bySpecies)),
  ];
}

function cameraCard({ id, name }) {
  const image = h("img", { alt: `The picture from ${name}`, loading: "lazy", hidden: true });
  const [state, caption] = [h("span"), h("p", { class: "soft" })];
  const isLive = cameraWithId(id)?.is_live;
  let isLoading = false;
  function loadPicture() {
    if (isLoading) return;
    isLoading = true;
    const next = h("img", { src: `api/cameras/${id}/frame${isLive ? `?at=${Date.now()}` : ""}` });
    next
      .decode()
      .then(
        () => Object.assign(image, { src: next.src, hidden: false }),
        () => {},
      )
      .finally(() => (isLoading = false));
  }
  const element = h(
    "article",
    { class: "camera" },
    h("a", { class: "frame", href: link("setup", { camera: id }), title: "Set-up" }, "No picture", image),
    h("div", { class: "row" }, h("h3", {}, name), state),
    caption,
  );
  loadPicture();
  function update(camera) {
    const until = camera.counted_until && `counted to ${moment(camera.counted_until)}`;
    const counts = `${number(total(camera.fish, "up"))} up, ${number(total(camera.fish, "down"))} down`;
    caption.textContent = [counts, !camera.in_total && "not in the total", until].filter(Boolean).join(" · ");
    element.classList.toggle("stale", isLive && camera.quality === "bad");
    fill(state, health(camera));
    if (isLive) loadPicture();
  }
  return { element, update };
}

function siteCard(site) {
  const [state, totals, run] = [h("span"), h("div", { class: "totals" }), runOf(site)];
  const cameras = new Map(site.cameras.map((camera) => [camera.id, cameraCard(camera)]));
  const isLive = site.cameras.some(({ counted_until }) => counted_until);
  const element = h(
    "section",
    { class: "card site" },
    h("header", { class: "row" }, h("h2", {}, site.name), state, h("span", { class: "soft" }, site.zone)),
    h(
      "div",
      { class: "side" },
      totals,
      h(
        "div",
        { class: "cameras" },
        [...cameras.values()].map((each) => each.element),
      ),
    ),
    run.element,
  );
  function update(latest) {
    fill(state, health(latest));
    fill(totals, figures(latest, isLive));
    for (const camera of latest.cameras) cameras.get(camera.id)?.update(camera);
  }
  update(site);
  return { element, update, run };
}

export async function overview(root, _, signal) {
  const cards = new Map((await get("overview")).map((site) => [site.name, siteCard(site)]));
  const drawRuns = () => Promise.all([...cards.values()].map(({ run }) => run.draw()));
  const lost = h("p", { class: "aside trouble", role: "alert", hidden: true });
  fill(
    root,
    lost,
    [...cards.values()].map(({ element }) => element),
  );
  await drawRuns();

  async function keepUp(turn) {
    if (signal.aborted) return;
    try {
      if (!document.hidden) {
        for (const site of await get("overview")) cards.get(site.name)?.update(site);
        if (turn % RUNS_EVERY === 0) await drawRuns();
        lost.hidden = true;
      }
    } catch (error) {
      Object.assign(lost, { textContent: `What is shown is out of date. ${error.message}`, hidden: false });
    }
    setTimeout(keepUp, STANDING_EVERY_MS, turn + 1);
  }
  setTimeout(keepUp, STANDING_EVERY_MS, 1);
}
