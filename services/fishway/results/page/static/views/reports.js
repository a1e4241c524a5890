// Choosing a report, and downloading it.
import { call } from "../parts/api.js";
import { scopeOf, scopeOptions } from "../parts/catalogue.js";
import { dayFields, field, fill, h, namedMenu } from "../parts/dom.js";

const LARGEST_UPLOAD_MB = 3.5;
const FORMS = [
  ["csv", "CSV", "A row for each species, for R or Python."],
  ["wide", "Wide CSV", "A column for each species."],
  ["xlsx", "Excel workbook", "Both tables, with notes."],
  ["html", "HTML report", "One file with plots, to send on."],
];

function upload(file) {
  if (!file.name) return null;
  if (file.size > LARGEST_UPLOAD_MB * 1e6)
    throw new Error(`${file.name} is over ${LARGEST_UPLOAD_MB} MB. Use fishway report --water.`);
  return new Promise((resolve, reject) => {
    const onload = ({ target }) => resolve({ name: file.name, content: target.result.split(",")[1] ?? "" });
    const onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(file);
  });
}

function save({ name, media_type: type, content }) {
  const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], { type }));
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

export function reports(root) {
  const choices = h(
    "form",
    { class: "form", onsubmit: (event) => event.preventDefault() },
    field("Of", namedMenu("scope", [["", "Every camera"], ...scopeOptions("site total")])),
    field(
      "A row for each",
      namedMenu("by", [
        ["day", "Day"],
        ["hour", "Hour"],
        ["season", "Season"],
        ["passage", "Passage"],
      ]),
    ),
    dayFields(),
    field(
      "Species columns hold",
      namedMenu("wide_figure", [
        ["net", "Net"],
        ["up", "Up"],
        ["down", "Down"],
      ]),
    ),
    field("Length classes, cm", h("input", { name: "lengths", placeholder: "such as 30, 56" })),
    field("Water temperature or flow", h("input", { name: "water", type: "file", accept: ".csv,.txt,.tsv,.xlsx" })),
    field(
      "Its dates have",
      namedMenu("water_dates", [
        ["", "Any clear order"],
        ["dmy", "The day first"],
        ["mdy", "The month first"],
      ]),
    ),
  );
  const outcome = h("div", { class: "stack", role: "status" });

  async function download(form) {
    const values = Object.fromEntries(new FormData(choices));
    fill(outcome, h("p", { class: "soft" }, "Making the report…"));
    for (const button of buttons) button.disabled = true;
    try {
      const report = await (
        await call("POST", "api/reports", { ...scopeOf(values), form, water: await upload(values.water) })
      ).json();
      save(report);
      fill(
        outcome,
        h("h3", {}, `Downloaded ${report.name}`),
        report.notes.map((note) => h("p", { class: "aside" }, note)),
      );
    } catch (error) {
      fill(outcome, h("p", { class: "problem" }, error.message));
    }
    for (const button of buttons) button.disabled = false;
  }

  const buttons = FORMS.map(([form, title, text]) =>
    h("button", { onclick: () => download(form) }, h("b", {}, title), h("span", { class: "soft" }, text)),
  );
  fill(
    root,
    h(
      "section",
      { class: "card stack" },
      h("h2", {}, "Reports"),
      h(
        "p",
        { class: "soft" },
        "Up, down and net by species, in each site's own time. Time that was not watched is blank, never zero.",
      ),
      choices,
      h("div", { class: "downloads" }, buttons),
      outcome,
    ),
  );
}
