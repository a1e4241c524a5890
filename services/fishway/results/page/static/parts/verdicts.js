// The decisions that one key makes, in the queue and the grid alike.
import { catalogue, speciesLabel } from "./catalogue.js";
import { ask } from "./dialogs.js";
import { field, fill, h } from "./dom.js";
import { keyButton } from "./keys.js";
import { NOT_A_FISH, UNKNOWN } from "./words.js";

const MOST_BUTTONS = 24;
const wayOf = (passage) => passage.direction ?? passage.machine?.direction ?? "up";

export function speciesInput(attributes) {
  const options = catalogue.species.map((value) => h("option", { value }));
  const own = { name: "species", list: "known-species", maxlength: 100, autocomplete: "off", autocapitalize: "off" };
  return [h("input", { ...own, ...attributes }), h("datalist", { id: "known-species" }, options)];
}

// "Salmon" must not become a species beside "salmon".
export function spelling(typed) {
  const tidy = (name) => name.trim().replace(/\s+/g, " ").normalize();
  const plain = (name) => tidy(name).toLowerCase();
  return [...catalogue.species, UNKNOWN, NOT_A_FISH].find((name) => plain(name) === plain(typed)) ?? tidy(typed);
}

export function askSpecies() {
  const body = field("Species, in any language", speciesInput({ required: true, pattern: ".*\\S.*" }));
  return ask({ title: "Name it", body, action: "Name", submit: ({ species }) => spelling(species) });
}

// `apply` is given what to change in each passage. `draw` must be called when the species may have changed.
export function verdictPad(apply) {
  const name = (species) => apply((passage) => ({ species, direction: wayOf(passage) }));
  const reversed = (passage) => ({ direction: wayOf(passage) === "up" ? "down" : "up" });
  const verdicts = [
    { keys: ["Enter", "c"], label: "Confirm", run: () => apply(() => ({})) },
    { keys: ["r"], label: "Reverse", run: () => apply(reversed) },
    { keys: ["x", "Delete"], label: "Reject", run: () => apply(() => ({ direction: null })) },
  ];
  const other = {
    keys: ["n"],
    label: "Other name…",
    run: () => askSpecies().then((species) => species && name(species)),
  };
  const naming = (species, key) => ({ keys: key ? [key] : [], label: species, run: () => name(species) });
  const namings = () => [
    ...catalogue.species.slice(0, MOST_BUTTONS).map((species, place) => naming(species, place < 9 && `${place + 1}`)),
    naming(UNKNOWN, "0"),
    naming(NOT_A_FISH, "f"),
  ];
  const names = h("div", { class: "names" });
  let drawn;
  function draw() {
    if (drawn === catalogue.species.length) return;
    drawn = catalogue.species.length;
    fill(
      names,
      namings().map((command) => keyButton(command, {}, speciesLabel(command.label))),
      keyButton(other),
    );
  }
  draw();
  const buttons = verdicts.map((command, place) => keyButton(command, { class: ["primary", null, "danger"][place] }));
  const element = h("div", { class: "pad" }, h("div", { class: "verdicts" }, buttons), names);
  return { element, draw, commands: () => [...verdicts, ...namings(), other] };
}

// Work that is asked for while some is under way is dropped: it was meant for what was on the screen before.
export function oneAtATime(element) {
  return (work) =>
    async (...given) => {
      if (element.ariaBusy) return;
      element.ariaBusy = "true";
      try {
        await work(...given);
      } finally {
        element.ariaBusy = null;
      }
    };
}
