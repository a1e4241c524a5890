// The queue: one passage at a time, with its clip looping under its track.
import { cameraName, cameraWithId, speciesLabel } from "../parts/catalogue.js";
import { decide, onChange, undo } from "../parts/decisions.js";
import { empty, fill, h } from "../parts/dom.js";
import { filters } from "../parts/filters.js";
import { keyButton } from "../parts/keys.js";
import { sceneMarks, trackMarks } from "../parts/marks.js";
import { addMissedFish } from "../parts/missed.js";
import { enhanceCommand, isEnhanced, picture } from "../parts/pictures.js";
import { go, link } from "../parts/places.js";
import { Player } from "../parts/player.js";
import { Queue } from "../parts/queue.js";
import { oneAtATime, verdictPad } from "../parts/verdicts.js";
import { ARROWS, moment, number, percent, verdict, when } from "../parts/words.js";

const REACH_S = 2; // of the loop, each way from the crossing
const [CLIPS_AHEAD, PICTURES_AHEAD] = [2, 8];

function piecesOf({ id, clip_start_s: zero_s, offset_s }) {
  if (zero_s == null) return [];
  const start_s = Math.max(offset_s - REACH_S, zero_s);
  return [{ url: `api/passages/${id}/clip`, zero_s, start_s, end_s: Math.max(offset_s, start_s) + REACH_S }];
}

function facts(passage) {
  const { direction, machine, length_cm, length_px, recording, camera, offset_s } = passage;
  const fact = (label, value) => (value ? [h("dt", {}, label), h("dd", {}, value)] : null);
  const isWithdrawn = !machine && !passage.is_reviewed;
  const revision = (each) => h("li", { title: moment(each.time) }, h("b", {}, each.author), ` ${verdict(each)}`);
  return [
    h(
      "div",
      { class: "row headline" },
      h("h2", {}, speciesLabel(passage.species)),
      h(
        "span",
        { class: `way ${direction ?? "none"}` },
        direction && !isWithdrawn ? `${ARROWS[direction]} ${direction}` : "no passage",
      ),
    ),
    h(
      "dl",
      { class: "facts" },
      fact("When", when(passage)),
      fact("Camera", cameraName(cameraWithId(camera))),
      fact("File", recording && h("a", { href: link("footage", { camera, recording, at: offset_s }) }, passage.file)),
      fact("Length", length_cm ? `${number(length_cm)} cm` : length_px && `${number(length_px)} px`),
      fact(
        "Machine",
        machine ? verdict(machine) + (passage.is_reviewed ? "" : `; doubt ${percent(machine.doubt)}`) : "missed it",
      ),
      fact(
        "Reviews",
        passage.history.length && h("ol", { reversed: true }, passage.history.toReversed().map(revision)),
      ),
    ),
  ];
}

export async function review(root, query, signal) {
  const queue = new Queue(query);
  await queue.start();
  const player = new Player("review", signal, { loops: true });
  const exclusive = oneAtATime(root);
  const [best, about, strip] = [
    h("div", { class: "best" }),
    h("div", { class: "about" }),
    h("div", { class: "strip" }),
  ];
  const progress = h("span", { class: "soft push" });
  const decided = new Set();

  const pad = verdictPad(
    exclusive(async (change) => {
      if (!queue.current?.wasShown) return;
      await decide([queue.current], change);
      await queue.move(1);
      show();
    }),
  );
  const move = (steps) => exclusive(() => queue.move(steps).then(show));
  const withCurrent = (work) => () => queue.current && work(queue.current);
  const takeBack = exclusive(async () => {
    const [first] = await undo();
    if (first?.machine) queue.moveTo(first);
    show();
  });
  const addMissed = withCurrent(({ camera, recording, offset_s, clip_start_s }) => {
    player.pause(true);
    const place = { camera, recording, offset_s: clip_start_s == null ? offset_s : player.time };
    return addMissedFish(place, "It is stored at the moment that the clip shows now.").finally(() =>
      player.pause(false),
    );
  });
  const moves = [
    { keys: ["ArrowLeft"], label: "Back", run: move(-1) },
    { keys: ["ArrowRight"], label: "Skip", run: move(1) },
    { keys: ["z", "u"], label: "Undo", run: takeBack },
  ];
  const tools = [
    { keys: ["m"], label: "Missed fish", run: addMissed },
    { keys: ["s"], label: "Find similar", run: withCurrent(({ id }) => go("grid", { like: id })) },
  ];
  const enhance = enhanceCommand(() => (fill(strip), drawDetails(), drawStrip()));
  const enhanceButton = keyButton(enhance);
  const work = h(
    "div",
    { class: "work" },
    h(
      "div",
      { class: "screen" },
      player.element,
      strip,
      h(
        "div",
        { class: "tools" },
        [...moves, ...tools].map((command) => keyButton(command)),
      ),
    ),
    h(
      "aside",
      { class: "card panel" },
      h("div", { class: "subject" }, h("div", { class: "holder" }, best, enhanceButton), about),
      pad.element,
    ),
  );
  const end = empty(
    "No more passages here",
    "Choose other filters, or look for new fish.",
    h(
      "div",
      { class: "row" },
      keyButton(moves[0]),
      keyButton(moves[2]),
      h("button", { class: "primary", onclick: () => go("review", { ...query, first: null }) }, "Look again"),
    ),
  );

  function drawDetails() {
    enhanceButton.ariaPressed = isEnhanced();
    if (!queue.current) return;
    fill(best, picture(queue.current, { alt: "The best view of this fish" }));
    fill(about, facts(queue.current));
    pad.draw();
  }

  function drawStrip() {
    const drawn = new Map([...strip.children].map((child) => [child.dataset.id, child]));
    fill(
      strip,
      queue
        .upcoming(PICTURES_AHEAD)
        .map((each) => drawn.get(each.id) ?? h("div", { "data-id": each.id }, picture(each))),
    );
  }

  const coming = () => queue.upcoming(CLIPS_AHEAD).flatMap(piecesOf);

  function show() {
    const passage = queue.current;
    [work.hidden, end.hidden, root.dataset.passage] = [!passage, Boolean(passage), passage?.id ?? ""];
    progress.textContent = decided.size ? `${number(decided.size)} decided` : "";
    if (!passage || signal.aborted) return player.show([]);
    passage.wasShown = true;
    const marks = (time, size) => [sceneMarks(passage.geometry, size), trackMarks(passage.trail, time, size)];
    player.show(piecesOf(passage), { marks, coming: coming(), missing: "This passage has no clip." });
    player.setTicks([{ time: passage.offset_s, kind: "crossing" }]);
    drawDetails();
    drawStrip();
    queue.refresh().then(() => signal.aborted || (player.loadAhead(coming()), drawStrip()));
  }

  onChange(signal, (changed) => {
    for (const passage of queue.passages) Object.assign(passage, changed.get(passage.id));
    for (const { id, is_reviewed } of changed.values()) decided[is_reviewed ? "add" : "delete"](id);
    if (changed.has(queue.current?.id)) fill(about, facts(queue.current));
    pad.draw();
  });
  fill(root, filters("review", query, progress), work, end);
  show();
  return () => [...pad.commands(), ...moves, ...tools, enhance, ...player.commands];
}
