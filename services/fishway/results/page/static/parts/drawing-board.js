// A frame on which shapes are drawn by dragging, and whose handles move by touch, mouse or arrow keys.
import { clamp, fill, h, svg } from "./dom.js";
import { arrowMark, boxMark, ignoredMarks, lineMark } from "./marks.js";

const LEAST_DRAG = 0.02;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NAMES = { line: "Counting line", region: "Region", scale_line: "Scale" };

export const cornersInOrder = ([x1, y1, x2, y2]) => [
  Math.min(x1, x2),
  Math.min(y1, y2),
  Math.max(x1, x2),
  Math.max(y1, y2),
];

// `setup` is changed in place, and `changed` is told which of its keys. `board.tool` is the key that a drag draws.
export function drawingBoard(setup, changed) {
  const image = h("img", { alt: "A frame from the camera", draggable: "false" });
  const marks = svg("svg", { class: "marks", "aria-hidden": "true" });
  const handles = [0, 2].map((at) => h("button", { class: "handle", onkeydown: (event) => nudge(event, at) }));
  const element = h("div", { class: "board" }, image, marks, handles);
  const board = { element, image, tool: "line", draw, size: () => [image.naturalWidth, image.naturalHeight] };
  let drag = null;

  function draw() {
    const [size, region] = [board.size(), cornersInOrder(setup.region)];
    const middle = [(setup.line[0] + setup.line[2]) / 2, (setup.line[1] + setup.line[3]) / 2];
    element.style.setProperty("--shape", size[0] / size[1]);
    marks.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    fill(
      marks,
      ignoredMarks({ ...setup, region }, size),
      boxMark(region, size, "region"),
      lineMark(setup.line, size, "line"),
      setup.scale_line && lineMark(setup.scale_line, size, "scale"),
      arrowMark(setup.upstream, middle, size, 1.6),
    );
    const shape = NAMES[board.tool] && setup[board.tool];
    handles.forEach((handle, end) => {
      Object.assign(handle, { hidden: !shape, ariaLabel: `${NAMES[board.tool]}, end ${end + 1}` });
      if (shape) Object.assign(handle.style, { left: `${100 * shape[2 * end]}%`, top: `${100 * shape[2 * end + 1]}%` });
    });
    element.dataset.tool = board.tool;
  }

  function set(value) {
    setup[board.tool] = value;
    changed(board.tool);
    draw();
  }

  const share = (value) => +clamp(value, 0, 1).toFixed(3);
  const moveEnd = (at, point) => set(setup[board.tool].toSpliced(at, 2, ...point.map(share)));

  function nudge(event, at) {
    const step = NUDGES[event.key]?.map((way) => way * (event.shiftKey ? 0.05 : 0.005));
    if (!step) return;
    event.preventDefault();
    moveEnd(
      at,
      step.map((by, axis) => setup[board.tool][at + axis] + by),
    );
  }

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [share((clientX - left) / width), share((clientY - top) / height)];
  }

  element.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    drag = { from: pointOf(event), end: handles.indexOf(event.target) };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    const point = pointOf(event);
    if (drag.end >= 0) return moveEnd(2 * drag.end, point);
    const [across, down] = point.map((to, axis) => (to - drag.from[axis]) * board.size()[axis]);
    if (Math.hypot(across, down) < LEAST_DRAG * board.size()[0]) return; // a tap must not wipe the shape
    if (board.tool !== "upstream") return set([...drag.from, ...point]);
    set(Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up");
  });
  element.addEventListener("lostpointercapture", (event) => event.target === element && (drag = null));
  image.addEventListener("load", draw);
  return board;
}
