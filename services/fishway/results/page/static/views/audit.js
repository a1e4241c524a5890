// The audits, and each one's totals with their intervals.
import { get, send } from "../parts/api.js";
import { scopeOf, scopeOptions, speciesLabel } from "../parts/catalogue.js";
import { ask } from "../parts/dialogs.js";
import { dayFields, field, fill, h, namedMenu, table } from "../parts/dom.js";
import { keyButton } from "../parts/keys.js";
import { go, link } from "../parts/places.js";
import { duration, moment, number } from "../parts/words.js";
import { auditWindow } from "./audit-window.js";

const USUAL_SIZE = 100;
const sizeField = (value) =>
  field("Windows in all", h("input", { name: "size", type: "number", min: 1, value, required: true }));
const interval = ([value, low, high]) => [
  h("b", {}, number(value)),
  h("span", { class: "soft" }, ` (${number(low)} to ${number(high)})`),
];

function heading({ id, site, days: [first, last], drawn, author, size, done, observed_s }, ...more) {
  return [
    h("div", { class: "row" }, h("h2", {}, `Audit ${id}: ${site}`), h("span", { class: "push row" }, more)),
    h(
      "p",
      { class: "soft" },
      `${first ? `${first} to ${last}` : "Undated"}, ${duration(observed_s)} of footage. Drawn ${moment(drawn)} by ${author}.`,
    ),
    h("progress", { max: size, value: done }),
    h("p", {}, `${number(done)} of ${number(size)} windows counted`),
  ];
}

function totalsCard({ cameras, estimates }) {
  const row = ({ species, counted_up, counted_down, up, down, net }) => [
    species == null ? h("b", {}, "All species") : speciesLabel(species),
    number(counted_up - counted_down),
    interval(up),
    interval(down),
    interval(net),
  ];
  return h(
    "section",
    { class: "card stack estimates" },
    h("h3", {}, `${cameras.join(" + ")}: estimated totals with 95% intervals`),
    table(["Species", "Net as counted", "Up", "Down", "Net"], estimates.map(row)),
  );
}

async function oneAudit(root, id) {
  const found = await get(`audits/${id}`);
  const next = found.windows.indexOf(false) + 1;
  const count = { keys: ["Enter"], label: `Count window ${next}`, run: () => go("audit", { id, window: next }) };
  async function resize() {
    const body = [h("p", {}, "More windows give a narrower interval. The counts so far stand."), sizeField(found.size)];
    if (await ask({ title: "Change the size", body, submit: (values) => send("PUT", `audits/${id}/size`, values) }))
      go("audit", { id });
  }
  const mark = (isDone, index) =>
    h("a", { href: link("audit", { id, window: index + 1 }), class: isDone ? "counted" : null }, index + 1);
  fill(
    root,
    h(
      "section",
      { class: "card stack" },
      heading(
        found,
        h("button", { onclick: resize }, "Change the size"),
        next > 0 && keyButton(count, { class: "primary" }),
      ),
      found.notes.map((note) => h("p", { class: "aside" }, note)),
      h("details", {}, h("summary", {}, "Every window"), h("div", { class: "windows" }, found.windows.map(mark))),
    ),
    found.totals.map(totalsCard),
  );
  return next ? [count] : [];
}

async function everyAudit(root) {
  async function draw() {
    const body = [field("Of", namedMenu("scope", scopeOptions("as a whole"))), dayFields(), sizeField(USUAL_SIZE)];
    const drawn = await ask({
      title: "Draw an audit",
      body,
      action: "Draw",
      submit: (values) => send("POST", "audits", scopeOf(values)),
    });
    if (drawn) go("audit", { id: drawn.id });
  }
  const card = (each) =>
    h(
      "section",
      { class: "card stack" },
      heading(each, h("a", { class: "chip", href: link("audit", { id: each.id }) }, "Open")),
    );
  fill(
    root,
    h(
      "section",
      { class: "card stack" },
      h(
        "div",
        { class: "row" },
        h("h2", {}, "Audits"),
        h("button", { class: "primary push", onclick: draw }, "Draw an audit"),
      ),
      h(
        "p",
        { class: "soft" },
        "You count a random sample of short windows without seeing the machine's answer. That gives totals with 95% intervals, which allow for the fish that it missed. Review first: an audit keeps the counts as they stand when it is drawn.",
      ),
    ),
    (await get("audits")).map(card),
  );
}

export function audit(root, query, signal) {
  if (query.window) return auditWindow(root, +query.id, +query.window, signal);
  return query.id ? oneAudit(root, +query.id) : everyAudit(root);
}
