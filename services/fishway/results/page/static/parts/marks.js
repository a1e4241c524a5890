// What is drawn over a picture. Points are shares of it, and `size` is its [width, height].
import { svg } from "./dom.js";

const HELD_S = 0.25; // a box is shown for this long past either end of its trail
const ANGLES = { right: 0, down: 90, left: 180, up: 270 };

export const lineMark = ([x1, y1, x2, y2], [width, height], kind) =>
  svg("line", { class: kind, x1: x1 * width, y1: y1 * height, x2: x2 * width, y2: y2 * height });

export const boxMark = ([left, top, right, bottom], [width, height], kind) =>
  svg("rect", {
    class: kind,
    x: left * width,
    y: top * height,
    width: (right - left) * width,
    height: (bottom - top) * height,
  });

const points = (shares, [width, height]) => shares.map(([x, y]) => `${x * width},${y * height}`).join(" ");

export function arrowMark(upstream, [x, y], [width, height], scale = 1) {
  const placed = `translate(${x * width} ${y * height}) scale(${(scale * (width + 2 * height)) / 1900})`;
  const isSideways = ANGLES[upstream] % 180 === 0;
  return svg(
    "g",
    { class: "upstream", transform: placed },
    svg("path", { d: "M-30-4h38v-9l22 13-22 13v-9h-38z", transform: `rotate(${ANGLES[upstream]})` }),
    svg("text", { y: isSideways ? 30 : 48 }, "upstream"),
  );
}

// All outside the region, and the masks, are dimmed.
export function ignoredMarks({ region: [left, top, right, bottom], masks }, size) {
  const outline = (...corners) => `M${points(corners, size)}z`;
  const frame =
    outline([0, 0], [1, 0], [1, 1], [0, 1]) + outline([left, top], [right, top], [right, bottom], [left, bottom]);
  return [frame, ...masks.map((mask) => outline(...mask))].map((d) => svg("path", { class: "ignored", d }));
}

export function sceneMarks(geometry, size) {
  if (!geometry.line) return [];
  const corner = [geometry.upstream === "left" ? 0.07 : 0.93, 0.09];
  return [
    ignoredMarks(geometry, size),
    lineMark(geometry.line, size, "line"),
    arrowMark(geometry.upstream, corner, size),
  ];
}

function boxAt(trail, time) {
  if (!trail.length || time < trail[0][0] - HELD_S || time > trail.at(-1)[0] + HELD_S) return null;
  const next = trail.findIndex(([at]) => at > time);
  if (next <= 0) return trail.at(next).slice(1);
  const [from, to] = [trail[next - 1], trail[next]];
  const share = (time - from[0]) / (to[0] - from[0]);
  return from.map((edge, index) => edge + share * (to[index] - edge)).slice(1);
}

// Each row of the trail is [time_s, left, top, right, bottom].
export function trackMarks(trail, time, size) {
  const centres = trail.map(([, left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2]);
  const box = boxAt(trail, time);
  return [svg("polyline", { class: "trail", points: points(centres, size) }), box && boxMark(box, size, "box")];
}
