// Shows the view that the address names.
import { loadCatalogue } from "./parts/catalogue.js";
import { empty, h } from "./parts/dom.js";
import { bindKeys, showKeys } from "./parts/keys.js";
import { complain } from "./parts/notices.js";
import { greet } from "./parts/person.js";
import { currentPlace } from "./parts/places.js";
import { audit } from "./views/audit.js";
import { footage } from "./views/footage.js";
import { grid } from "./views/grid.js";
import { overview } from "./views/overview.js";
import { reports } from "./views/reports.js";
import { review } from "./views/review.js";
import { setup } from "./views/setup.js";

const VIEWS = new Map(Object.entries({ overview, review, grid, footage, audit, reports, setup }));
let leaving = new AbortController();

// A view fills `root` and gives its keys. `signal` tells it when the person has left.
async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const place = currentPlace();
  const name = VIEWS.has(place.view) ? place.view : "overview";
  const root = h("div", { class: `view ${name}` });
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · fishway`;
  }
  bindKeys([]);
  document.querySelector("main").replaceChildren(root);
  try {
    const { cameras } = await loadCatalogue();
    if (signal.aborted) return;
    if (!cameras.length) {
      const remedy = "Run fishway count on your recordings, or fishway serve with your cameras. Then reload.";
      return root.append(empty("Nothing has been counted yet", remedy));
    }
    const keys = await VIEWS.get(name)(root, place.query, signal);
    if (!signal.aborted) bindKeys(keys ?? []);
  } catch (error) {
    root.replaceChildren(empty("This cannot be shown", error.message, h("button", { onclick: show }, "Try again")));
  }
  root.dataset.ready = "";
}

addEventListener("unhandledrejection", (event) => complain(event.reason.message));
addEventListener("hashchange", show);
document.querySelector("#help").addEventListener("click", showKeys);
await greet().finally(show);
