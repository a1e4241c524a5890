// A camera's recordings with their passages marked, where a missed fish can be found and added.
import { get } from "../parts/api.js";
import { cameraField, cameraWithId, catalogue, speciesLabel } from "../parts/catalogue.js";
import { onChange, undo } from "../parts/decisions.js";
import { empty, field, fill, h, menu } from "../parts/dom.js";
import { keyButton } from "../parts/keys.js";
import { sceneMarks, trackMarks } from "../parts/marks.js";
import { addMissedFish } from "../parts/missed.js";
import { go } from "../parts/places.js";
import { Player } from "../parts/player.js";
import { oneAtATime } from "../parts/verdicts.js";
import { ARROWS, clock, moment } from "../parts/words.js";

const LEAD_S = 2;
const PAGE = 500;

async function passagesOf(camera, recording) {
  const found = [];
  for (let page; !page || page.length === PAGE; found.push(...page)) {
    page = await get("passages", { camera, recording, state: "all", most: PAGE, ...found.at(-1)?.place });
  }
  return found;
}

async function watch(root, camera, recording, at, takeBack, signal) {
  const [{ pieces, geometry }, found] = await Promise.all([
    get(`recordings/${encodeURIComponent(recording)}`),
    passagesOf(camera.id, recording),
  ]);
  const [player, list] = [new Player("footage", signal), h("ol", { class: "passages" })];
  const passages = new Map(found.map((passage) => [passage.id, passage]));
  const standing = () =>
    [...passages.values()]
      .filter((each) => each.direction && (each.machine || each.is_reviewed))
      .sort((one, other) => one.offset_s - other.offset_s);

  function drawPassages() {
    const item = ({ offset_s, species, direction, machine }) =>
      h(
        "li",
        {},
        h(
          "button",
          { onclick: () => player.seek(offset_s - LEAD_S) },
          h("span", { class: "clock" }, clock(offset_s)),
          speciesLabel(species),
          h("span", { class: "soft push" }, machine ? "" : "added ", ARROWS[direction]),
        ),
      );
    fill(list, standing().map(item));
    player.setTicks(standing().map(({ offset_s, direction }) => ({ time: offset_s, kind: direction })));
  }

  const isNear =
    (time) =>
    ({ trail }) =>
      trail.length && trail[0][0] <= time && time <= trail.at(-1)[0];
  const marks = (time, size) => [
    sceneMarks(geometry, size),
    standing()
      .filter(isNear(time))
      .map(({ trail }) => trackMarks(trail, time, size)),
  ];
  const add = {
    keys: ["m"],
    label: "Add a missed fish here",
    run() {
      player.pause(true);
      return addMissedFish(
        { camera: camera.id, recording, offset_s: player.time },
        `It crosses the line at ${clock(player.time, 1)}.`,
      );
    },
  };
  onChange(signal, (changed) => {
    for (const passage of changed.values()) if (passage.recording === recording) passages.set(passage.id, passage);
    drawPassages();
  });
  root.append(
    h(
      "div",
      { class: "work" },
      h("div", { class: "screen" }, player.element),
      h(
        "aside",
        { class: "card panel" },
        keyButton(add, { class: "primary" }),
        h(
          "div",
          { class: "tools" },
          [...player.jumps, takeBack].map((command) => keyButton(command)),
        ),
        h("h3", {}, "Passages in this recording"),
        list,
      ),
    ),
  );
  player.show(pieces, { marks });
  if (+at > LEAD_S) player.seek(at - LEAD_S);
  drawPassages();
  return [add, takeBack, ...player.jumps, ...player.commands];
}

export async function footage(root, query, signal) {
  const camera =
    cameraWithId(query.camera) ?? catalogue.cameras.find((each) => each.has_recordings) ?? catalogue.cameras[0];
  const recordings = await get("recordings", { camera: camera.id, since: query.since });
  const recording = query.recording ?? recordings[0]?.id;
  const change = (changes) => go("footage", { camera: camera.id, since: query.since, ...changes });
  const options = recordings.map(({ id, file, time }) => [id, time ? `${moment(time)} · ${file}` : file]);
  if (recording && !recordings.some(({ id }) => id === recording)) options.unshift([recording, "From the review"]);
  const since = h("input", {
    type: "date",
    value: query.since,
    onchange: () => /^(2|$)/.test(since.value) && change({ since: since.value }),
  });
  const addAtTime = () => addMissedFish({ camera: camera.id }, `Give the time at the site, in ${camera.zone}.`);
  const takeBack = { keys: ["z", "u"], label: "Undo", run: oneAtATime(root)(undo) };
  const following = options[options.findIndex(([id]) => id === recording) + 1];
  const next = { keys: ["n"], label: "Next recording", run: () => following && change({ recording: following[0] }) };
  root.append(
    h(
      "div",
      { class: "filters" },
      cameraField(camera, (id) => go("footage", { camera: id })),
      camera.has_recordings && field("From", since),
      recording &&
        field(
          "Recording",
          menu(options, recording, (id) => change({ recording: id })),
        ),
      following && keyButton(next),
      camera.is_live && h("button", { onclick: addAtTime }, "Add a missed fish by its time"),
    ),
  );
  try {
    if (recording) return [next, ...(await watch(root, camera, recording, query.at, takeBack, signal))];
    root.append(
      empty(
        "No recordings here",
        "A live camera keeps clips of its fish. Add a missed one from a clip in Review, or by its time.",
        keyButton(takeBack),
      ),
    );
  } catch (error) {
    root.append(empty("This recording cannot be played", error.message));
  }
  return [next, takeBack];
}
