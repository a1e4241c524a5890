// Drawing a camera's line, upstream arrow, region and scale.
import { get, send, whyNot } from "../parts/api.js";
import { cameraField, cameraWithId, catalogue } from "../parts/catalogue.js";
import { ask } from "../parts/dialogs.js";
import { empty, field, fill, h, menu } from "../parts/dom.js";
import { cornersInOrder, drawingBoard } from "../parts/drawing-board.js";
import { keyButton } from "../parts/keys.js";
import { tell } from "../parts/notices.js";
import { go } from "../parts/places.js";
import { number } from "../parts/words.js";

const TOOLS = [
  ["line", "l", "Line", "Drag across the flow, where fish are seen well on both sides."],
  ["upstream", "a", "Arrow", "Drag the way that fish swim when they go upstream."],
  ["region", "r", "Region", "Drag a box round the water. All outside it is ignored."],
  ["scale_line", "s", "Scale", "Drag along something of known length, as far from the camera as the fish are."],
];
const WAYS = [
  ["left", "← Left"],
  ["right", "→ Right"],
  ["up", "↑ Up"],
  ["down", "↓ Down"],
];
const FIRST_SCALE = [0.3, 0.85, 0.7, 0.85];

export async function setup(root, query) {
  const camera = cameraWithId(query.camera) ?? catalogue.cameras[0];
  const [path, frame] = [`cameras/${camera.id}/setup`, `api/cameras/${camera.id}/frame`];
  const drawn = await get(path);
  const board = drawingBoard(drawn, () => drawPanel("Not saved yet."));
  const [hint, standing, width] = [h("p", { class: "hint" }), h("p", { class: "soft" }), h("p", { class: "soft" })];
  const problem = h("p", { class: "problem", role: "alert" });
  const change = (changes) => (Object.assign(drawn, changes), drawPanel("Not saved yet."), board.draw());
  const upstream = menu(WAYS, drawn.upstream, (way) => change({ upstream: way }));
  const length = h("input", {
    type: "number",
    min: 0.1,
    max: 10000,
    step: "any",
    inputmode: "decimal",
    value: drawn.scale_cm,
  });
  length.addEventListener("input", () => {
    change({ scale_cm: length.valueAsNumber || null, scale_line: drawn.scale_line ?? FIRST_SCALE });
    use("scale_line");
  });
  const tools = TOOLS.map(([tool, key, label]) => ({ keys: [key], label, run: () => use(tool) }));
  const toolButtons = tools.map((command) => keyButton(command));
  let back = 0;

  function use(tool) {
    board.tool = tool;
    TOOLS.forEach(([own], index) => (toolButtons[index].ariaPressed = own === tool));
    hint.textContent = TOOLS.find(([own]) => own === tool)[3];
    board.draw();
  }

  function drawPanel(state) {
    upstream.value = drawn.upstream;
    standing.textContent = state;
    problem.textContent = "";
    width.textContent =
      drawn.width_cm && drawn.is_saved ? `As saved, the picture is ${number(drawn.width_cm)} cm wide.` : "";
    forget.hidden = !drawn.is_saved;
  }

  async function store(drawing) {
    try {
      return Object.assign(drawn, await send("PUT", path, { version: drawn.version, drawing }));
    } catch (error) {
      fill(
        problem,
        error.message,
        " ",
        error.status === 409 && h("button", { onclick: () => go("setup", query) }, "Reload"),
      );
    }
  }

  async function save() {
    const [width, height] = board.size();
    if (!(await store({ ...drawn, region: cornersInOrder(drawn.region), width, height }))) return;
    drawPanel(
      camera.is_live
        ? "Saved. The camera takes it up within seconds."
        : "Saved. Run fishway count again to count with it.",
    );
    tell("The set-up is saved");
  }

  async function useSettings() {
    const body = h("p", {}, "The camera goes back to its settings file and flags, and loses its scale.");
    if ((await ask({ title: "Remove this set-up?", body, action: "Remove", careful: true })) && (await store(null)))
      go("setup", query);
  }

  const forget = h("button", { class: "danger", onclick: useSettings }, "Remove the saved set-up");
  const another = {
    keys: ["f"],
    label: "Another frame",
    run: () => (board.image.src = `${frame}?back=${++back % 1000}`),
  };
  root.append(
    h(
      "div",
      { class: "filters" },
      cameraField(camera, (id) => go("setup", { camera: id })),
    ),
  );
  board.image.src = frame;
  if (
    !(await board.image.decode().then(
      () => true,
      () => false,
    ))
  )
    return root.append(empty("There is no frame to draw on", await whyNot(frame)));
  root.append(
    h(
      "div",
      { class: "work" },
      h("div", { class: "screen easel" }, board.element),
      h(
        "aside",
        { class: "card panel" },
        h("div", { class: "verdicts four" }, toolButtons),
        hint,
        field("Upstream lies", upstream),
        field("The scale's real length, cm", length),
        width,
        h(
          "div",
          { class: "tools" },
          keyButton(another),
          h("button", { onclick: () => change({ region: [0, 0, 1, 1] }) }, "Whole picture"),
          h(
            "button",
            { onclick: () => ((length.value = ""), change({ scale_line: null, scale_cm: null })) },
            "Clear scale",
          ),
        ),
        h("button", { class: "primary", onclick: save }, "Save"),
        problem,
        standing,
        forget,
      ),
    ),
  );
  use("line");
  drawPanel(
    drawn.is_saved
      ? "This set-up is saved, and outranks the settings file."
      : "This is how the camera was last counted.",
  );
  return [...tools, another];
}
