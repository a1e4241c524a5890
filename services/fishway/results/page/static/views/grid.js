// Many pictures at once, to be named together: those that the filters choose, or those that look like one.
import { get } from "../parts/api.js";
import { speciesLabel } from "../parts/catalogue.js";
import { decide, onChange, undo } from "../parts/decisions.js";
import { clamp, empty, fill, h } from "../parts/dom.js";
import { filters } from "../parts/filters.js";
import { keyButton } from "../parts/keys.js";
import { tell } from "../parts/notices.js";
import { enhanceCommand, isEnhanced, picture } from "../parts/pictures.js";
import { go, link } from "../parts/places.js";
import { oneAtATime, verdictPad } from "../parts/verdicts.js";
import { ARROWS, number, percent, verdict, when } from "../parts/words.js";

const PAGE = 60;
const MOST_SIMILAR = 500;

const caption = (passage) => [
  speciesLabel(passage.species),
  h(
    "span",
    { class: "soft" },
    passage.score != null && `${percent(passage.score)} alike `,
    ARROWS[passage.direction] ?? "rejected",
    passage.is_reviewed && h("b", { class: "done", title: "Reviewed" }, " ✓"),
  ),
];

export async function grid(root, query, signal) {
  const { like, first, period, ...wanted } = query;
  const [passages, chosen, exclusive] = [[], new Set(), oneAtATime(root)];
  const tiles = h("div", { class: "tiles", role: "listbox", "aria-label": "Passages", "aria-multiselectable": "true" });
  const count = h("b");
  let [cursor, anchor] = [0, 0];

  function drawChoice() {
    passages.forEach((passage, index) => {
      Object.assign(tiles.children[index], { ariaSelected: chosen.has(passage), tabIndex: index === cursor ? 0 : -1 });
    });
    count.textContent = `${number(chosen.size)} of ${number(passages.length)} chosen`;
  }

  function choose(index, extend) {
    if (!passages[index]) return;
    const range = passages.slice(Math.min(anchor, index), Math.max(anchor, index) + 1);
    if (extend) for (const passage of range) chosen.add(passage);
    else if (!chosen.delete(passages[index])) chosen.add(passages[index]);
    anchor = cursor = index;
    drawChoice();
  }

  function drawTile(passage, index) {
    const tile = tiles.children[index];
    tile.ariaLabel = tile.title = `${verdict(passage)}, ${when(passage)}`;
    tile.classList.toggle("rejected", !passage.direction);
    fill(tile.lastChild, caption(passage));
  }

  async function load() {
    const most = Math.min(passages.length + PAGE, MOST_SIMILAR);
    const found = await (like
      ? get(`passages/${encodeURIComponent(like)}/similar`, { most })
      : get("passages", { ...wanted, ...passages.at(-1)?.place, most: PAGE }));
    more.hidden = like ? found.length < most || most === MOST_SIMILAR : found.length < PAGE;
    for (const passage of found.filter(({ id }) => !passages.some((known) => known.id === id))) {
      const index = passages.push(passage) - 1;
      const onclick = (event) => choose(index, event.shiftKey);
      tiles.append(
        h(
          "div",
          { class: "tile", role: "option", "data-id": passage.id, onclick },
          picture(passage, { loading: "lazy" }),
          h("div", { class: "row" }),
        ),
      );
      drawTile(passage, index);
    }
    drawChoice();
  }

  const walk = (steps) => (event) => {
    cursor = clamp(cursor + steps(), 0, passages.length - 1);
    if (event.shiftKey) choose(cursor, true);
    drawChoice();
    tiles.children[cursor]?.focus();
  };
  const across = () => getComputedStyle(tiles).gridTemplateColumns.split(" ").length;
  const chooseOnly = (some) => (chosen.clear(), some.forEach((passage) => chosen.add(passage)), drawChoice());
  const withCursor = (work) => () => passages[cursor] && work(passages[cursor].id);
  const pad = verdictPad(
    exclusive(async (change) => {
      if (!chosen.size) return tell("Choose some pictures first");
      await decide([...chosen], change);
      chooseOnly([]);
    }),
  );
  const enhance = enhanceCommand(() => {
    passages.forEach((passage, index) =>
      tiles.children[index].firstChild.replaceWith(picture(passage, { loading: "lazy" })),
    );
    enhanceButton.ariaPressed = isEnhanced();
  });
  const enhanceButton = keyButton(enhance, { "aria-pressed": String(isEnhanced()) });
  const more = h("button", { class: "more", onclick: exclusive(load) }, "Show more");
  const tools = [
    { keys: ["a"], label: "All unreviewed", run: () => chooseOnly(passages.filter((passage) => !passage.is_reviewed)) },
    { keys: ["Escape"], label: "None", run: () => chooseOnly([]) },
    { keys: ["s"], label: "Find similar", run: withCursor((id) => go("grid", { like: id })) },
    { keys: ["o"], label: "Open clip", run: withCursor((id) => go("review", { ...wanted, period, first: id })) },
    { keys: ["z", "u"], label: "Undo", run: exclusive(undo) },
  ];
  const walking = [
    { keys: [" "], label: "Choose; with Shift, all up to here", run: (event) => choose(cursor, event.shiftKey) },
    { keys: ["ArrowLeft"], label: "Left", run: walk(() => -1), repeats: true },
    { keys: ["ArrowRight"], label: "Right", run: walk(() => 1), repeats: true },
    { keys: ["ArrowUp"], label: "Row above", run: walk(() => -across()), repeats: true },
    { keys: ["ArrowDown"], label: "Row below", run: walk(across), repeats: true },
  ];

  onChange(signal, (changed) => {
    passages.forEach(
      (passage, index) => changed.has(passage.id) && drawTile(Object.assign(passage, changed.get(passage.id)), index),
    );
    pad.draw();
  });
  await load();
  const likeness = h(
    "div",
    { class: "filters" },
    h("a", { class: "chip", href: link("grid") }, "Most like the first ✕"),
  );
  const nothing = like
    ? passages.length < 2 &&
      h("p", { class: "aside" }, "Nothing similar was found. A passage can be compared once it has a picture.")
    : !passages.length && empty("No passages here", "Choose other filters.");
  fill(
    root,
    like ? likeness : filters("grid", query),
    h("div", { class: "sheet" }, tiles, nothing, more),
    h(
      "div",
      { class: "card dock" },
      h(
        "div",
        { class: "tools" },
        count,
        tools.map((command) => keyButton(command)),
        enhanceButton,
      ),
      pad.element,
    ),
  );
  return () => [...pad.commands(), ...tools, enhance, ...walking];
}
