// One line at the foot of the page, which says what has just happened.
import { fill, h } from "./dom.js";

const SHOWN_MS = 5000;
const place = document.querySelector("#notices");
let fading;

function post(kind, ...content) {
  clearTimeout(fading);
  fill(place, h("div", { class: `notice ${kind}` }, content));
}

export function tell(text, ...more) {
  post("news", h("span", {}, text), more);
  fading = setTimeout(() => fill(place), SHOWN_MS);
}

// It stays until it is dismissed or replaced.
export const complain = (text) =>
  post("trouble", h("span", { role: "alert" }, text), h("button", { onclick: () => fill(place) }, "Dismiss"));
