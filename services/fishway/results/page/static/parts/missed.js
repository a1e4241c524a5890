// Adding a fish that only a person saw.
import { send } from "./api.js";
import { noteAdded } from "./decisions.js";
import { ask } from "./dialogs.js";
import { field, h, namedMenu } from "./dom.js";
import { tell } from "./notices.js";
import { speciesInput, spelling } from "./verdicts.js";
import { UNKNOWN, verdict } from "./words.js";

// `place` is its camera, recording and offset_s. With only a camera, the person gives the time.
export async function addMissedFish(place, explanation) {
  const direction = namedMenu("direction", [
    ["up", "Up"],
    ["down", "Down"],
  ]);
  const time = h("input", { name: "time", type: "datetime-local", step: 1, required: true });
  const body = [
    h("p", {}, explanation),
    place.offset_s == null && field("Time", time),
    field("Species", speciesInput({ placeholder: UNKNOWN })),
    field("Direction", direction),
  ];
  const submit = (values) =>
    send("POST", "missed", { ...place, ...values, species: spelling(values.species) || UNKNOWN });
  const added = await ask({ title: "Add a missed fish", body, action: "Add", submit });
  if (!added) return;
  noteAdded(added);
  tell(`Added: ${verdict(added)}`);
}
