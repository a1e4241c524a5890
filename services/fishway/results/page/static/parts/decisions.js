// Storing decisions, settling clashes with other reviewers, and taking decisions back.
import { send } from "./api.js";
import { noteSpecies } from "./catalogue.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { tell } from "./notices.js";
import { plural, verdict, when } from "./words.js";

const MOST_UNDONE = 200;
const MOST_LISTED = 5;
// Each step lists passages as they were `before` it, with the `revision` that it left them at.
const steps = [];

// Views hear of every passage that changes, whoever changed it.
export const changes = new EventTarget();
const announce = (passages) => changes.dispatchEvent(new CustomEvent("change", { detail: passages }));

export function onChange(signal, update) {
  changes.addEventListener("change", ({ detail }) => update(new Map(detail.map((each) => [each.id, each]))), {
    signal,
  });
}

function noteStep(step) {
  steps.push(step);
  if (steps.length > MOST_UNDONE) steps.shift();
}

function askToOverrule({ changed, gone }, others) {
  const said = (passage) => {
    const latest = passage.history.at(-1);
    return h("li", {}, h("b", {}, latest?.author ?? "A recount"), `: ${verdict(latest ?? passage)} (${when(passage)})`);
  };
  const body = [
    changed.length > 0 &&
      h("p", {}, `${plural(changed.length, "passage")} changed since you saw ${changed.length > 1 ? "them" : "it"}.`),
    h("ul", {}, changed.slice(0, MOST_LISTED).map(said), changed.length > MOST_LISTED && h("li", {}, "and more")),
    gone.length > 0 &&
      h("p", {}, `A recount has replaced ${plural(gone.length, "passage")}. Reload to see the new ones.`),
    others > 0 && h("p", {}, `Your decision on the other ${plural(others, "passage")} is stored either way.`),
  ];
  if (!changed.length) return ask({ title: "Counted again", body, cancel: null }).then(() => false);
  return ask({ title: "Someone else got there first", body, action: "Use mine", cancel: "Keep theirs", careful: true });
}

// Each entry is { before, direction, species }. Gives those that were stored, each with its `after`.
async function store(entries) {
  if (!entries.length) return [];
  const decisions = entries.map(({ before: { id, revision }, direction, species }) => ({
    id,
    revision,
    direction,
    species,
  }));
  try {
    const stored = await send("POST", "decisions", { decisions });
    for (const passage of stored) if (passage.direction) noteSpecies(passage.species);
    announce(stored);
    return entries.map((entry, index) => ({ ...entry, after: stored[index] }));
  } catch (error) {
    if (error.status !== 409) throw error;
    const { changed, gone } = error.details;
    const theirs = new Map(changed.map((passage) => [passage.id, passage]));
    const left = entries.filter(({ before }) => !gone.includes(before.id));
    const untouched = left.filter(({ before }) => !theirs.has(before.id));
    announce(changed);
    if (!(await askToOverrule(error.details, untouched.length))) return store(untouched);
    return store(left.map((entry) => ({ ...entry, before: theirs.get(entry.before.id) ?? entry.before })));
  }
}

// `change` gives what differs from the passage as it stands.
export async function decide(passages, change) {
  // A copy, since the views keep theirs up to date.
  const entry = (before) => ({
    before: { ...before },
    direction: before.direction,
    species: before.species,
    ...change(before),
  });
  const stored = await store(passages.map(entry));
  if (!stored.length) return;
  noteStep(stored.map(({ before, after }) => ({ before, revision: after.revision })));
  tell(stored.length > 1 ? `Stored ${plural(stored.length, "decision")}` : `Stored: ${verdict(stored[0].after)}`);
}

export function noteAdded(passage) {
  noteSpecies(passage.species);
  noteStep([{ before: { ...passage, is_reviewed: false, revision: 0 }, revision: passage.revision }]);
  announce([passage]);
}

// An undo is one more revision. Gives the passages that it restored.
export async function undo() {
  const step = steps.at(-1);
  if (!step) return (tell("There is nothing to undo"), []);
  const entry = ({ before, revision }) => ({
    before: { id: before.id, revision },
    direction: before.direction,
    species: before.is_reviewed ? before.species : null,
    restores: before.revision,
  });
  const stored = await store(step.map(entry));
  steps.pop();
  // An earlier step can be undone in its turn only if it left the passage as it now is again.
  const restored = new Map(stored.map(({ restores, after }) => [`${after.id} ${restores}`, after.revision]));
  for (const earlier of steps.flat())
    earlier.revision = restored.get(`${earlier.before.id} ${earlier.revision}`) ?? earlier.revision;
  if (stored.length) tell(stored.length > 1 ? `Undid ${plural(stored.length, "decision")}` : "Undone");
  return stored.map(({ after }) => after);
}
