// Counting one window of an audit. Nothing of the machine's answer is shown.
import { get, send } from "../parts/api.js";
import { cameraName, cameraWithId, catalogue, noteSpecies, speciesLabel } from "../parts/catalogue.js";
import { ask } from "../parts/dialogs.js";
import { field, fill, h, svg } from "../parts/dom.js";
import { keyButton } from "../parts/keys.js";
import { boxMark, sceneMarks } from "../parts/marks.js";
import { recall, remember } from "../parts/memory.js";
import { tell } from "../parts/notices.js";
import { go, link } from "../parts/places.js";
import { Player } from "../parts/player.js";
import { askSpecies, oneAtATime } from "../parts/verdicts.js";
import { ARROWS, UNKNOWN, clock, moment } from "../parts/words.js";

const UNSEEN_S = 0.5; // of a window's end, which may go unwatched without a question

function outsideMarks(words, size) {
  const place = { class: "caption", x: size[0] / 2, y: size[1] * 0.95, "font-size": size[0] / 32 };
  return [boxMark([0, 0, 1, 1], size, "outside"), svg("text", place, words)];
}

export async function auditWindow(root, id, number, signal) {
  const path = (own) => `audits/${id}/windows/${own}`;
  const { pieces, geometry, from_s, until_s, fish, missing, ...own } = await get(path(number));
  const [player, exclusive] = [new Player("audit", signal), oneAtATime(root)];
  const [names, list] = [h("div", { class: "names" }), h("ol", { class: "passages" })];
  const storeButton = h("span");
  let species = [...catalogue.species, UNKNOWN].includes(recall("counting")) ? recall("counting") : UNKNOWN;

  const use = (name) => (remember("counting", (species = name)), noteSpecies(name), draw());
  const choosing = () =>
    [...catalogue.species, UNKNOWN].map((name, place) => {
      const key = name === UNKNOWN ? 0 : place + 1;
      return { keys: key <= 9 ? [`${key}`] : [], label: name, run: () => use(name) };
    });
  const other = { keys: ["n"], label: "Other name…", run: () => askSpecies().then((name) => name && use(name)) };
  const add = (direction) => () => (fish.push({ species, direction, time: player.time }), draw());

  function draw() {
    const item = (each, index) =>
      h(
        "li",
        {},
        h(
          "button",
          { onclick: () => each.time != null && player.seek(each.time - 2) },
          h("span", { class: "clock" }, each.time == null ? "" : clock(each.time)),
          speciesLabel(each.species),
          h("span", { class: "push" }, ARROWS[each.direction]),
        ),
        h("button", { "aria-label": "Remove", onclick: () => (fish.splice(index, 1), draw()) }, "✕"),
      );
    const choice = (command) =>
      keyButton(command, { "aria-pressed": String(command.label === species) }, speciesLabel(command.label));
    const numberGoing = (way) => fish.filter(({ direction }) => direction === way).length;
    fill(names, choosing().map(choice), keyButton(other));
    fill(list, fish.map(item).reverse());
    storeButton.textContent = fish.length
      ? `Store ${numberGoing("up")} up, ${numberGoing("down")} down`
      : "Store: no fish";
    const edges = missing ? [] : [from_s, until_s].map((time) => ({ time, kind: "edge" }));
    player.setTicks([
      ...edges,
      ...fish.filter(({ time }) => time != null).map(({ time, direction }) => ({ time, kind: direction })),
    ]);
  }

  async function record(count) {
    const { next } = await send("PUT", path(number), { revision: own.revision, ...count });
    tell(`Window ${number} is stored`);
    go("audit", { id, window: next });
  }

  async function store() {
    const body = h("p", {}, "A fish in the rest of it would be missing from the totals.");
    const isWatched = own.revision || player.furthest >= Math.min(until_s, pieces.at(-1).end_s) - UNSEEN_S;
    if (
      !isWatched &&
      !(await ask({
        title: "The window has not played to its end",
        body,
        action: "Store anyway",
        cancel: "Keep watching",
        careful: true,
      }))
    )
      return;
    try {
      await record({ fish });
    } catch (error) {
      if (error.status !== 409) throw error;
      const clash = {
        title: "Someone else got there first",
        body: h("p", {}, error.message),
        action: "See their count",
        cancel: null,
      };
      if (await ask(clash)) go("audit", { id, window: number });
    }
  }

  const giveUp = () =>
    ask({
      title: "Why can it not be counted?",
      body: field("Reason", h("input", { name: "uncountable", required: true, maxlength: 500 })),
      submit: record,
    });
  const adding = [
    { keys: ["ArrowUp"], label: "Fish up", run: add("up") },
    { keys: ["ArrowDown"], label: "Fish down", run: add("down") },
  ];
  const storing = { keys: ["Enter"], label: "Store the count", run: exclusive(store) };
  const uncountable = { keys: ["x"], label: "Uncountable", run: giveUp };
  const tools = [...player.jumps, { keys: ["z", "u"], label: "Undo", run: () => (fish.pop(), draw()) }, uncountable];
  const earlier =
    own.revision > 0 &&
    (own.uncountable
      ? `${own.author} could not count it: ${own.uncountable}`
      : `${own.author} has counted it. Storing replaces that count.`);
  fill(
    root,
    h(
      "div",
      { class: "filters" },
      h("a", { class: "chip", href: link("audit", { id }) }, `← Audit ${id}`),
      h("h2", {}, `Window ${number} of ${own.size}`),
      h(
        "span",
        { class: "soft" },
        `${cameraName(cameraWithId(own.camera))} · ${own.time ? moment(own.time) : "undated"}`,
      ),
    ),
    h(
      "div",
      { class: "work" },
      h("div", { class: "screen" }, player.element),
      h(
        "aside",
        { class: "card panel" },
        earlier && h("p", { class: "aside" }, earlier),
        missing
          ? keyButton(uncountable)
          : [
              h(
                "p",
                { class: "soft" },
                "Choose a species, and add each fish as its middle crosses the line. One that turns back is no passage.",
              ),
              names,
              h(
                "div",
                { class: "verdicts four" },
                adding.map((command) => keyButton(command)),
              ),
              keyButton(storing, { class: "primary" }, storeButton),
              h(
                "div",
                { class: "tools" },
                tools.map((command) => keyButton(command)),
              ),
              list,
            ],
      ),
    ),
  );
  const outside = (time) =>
    time < from_s ? "Before the window: do not count yet" : time > until_s && "After the window: do not count";
  player.show(pieces, {
    missing,
    marks: (time, size) => [sceneMarks(geometry, size), outside(time) && outsideMarks(outside(time), size)],
  });
  draw();
  if (own.next)
    get(path(own.next)).then(
      (next) => signal.aborted || player.loadAhead(next.pieces.slice(0, 1)),
      () => {},
    );
  return missing ? [uncountable] : () => [...adding, ...choosing(), other, storing, ...tools, ...player.commands];
}
