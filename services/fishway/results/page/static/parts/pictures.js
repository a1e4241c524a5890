// A passage's best picture, enhanced or as the camera gave it.
import { h } from "./dom.js";
import { recall, remember } from "./memory.js";

export const isEnhanced = () => recall("enhanced", true);

export const enhanceCommand = (redraw) => ({
  keys: ["e"],
  label: "Enhance",
  run() {
    remember("enhanced", !isEnhanced());
    redraw();
  },
});

export function picture(passage, attributes = {}) {
  if (!passage.has_picture) return h("div", { class: "picture none" }, "No picture");
  const plain = `api/passages/${passage.id}/picture`;
  const source = { src: isEnhanced() ? `${plain}?enhanced=true` : plain };
  const image = h("img", { class: "picture", alt: "", draggable: "false", ...attributes, ...source });
  image.addEventListener("error", () => (image.src = plain), { once: true }); // the enhancer may be down
  return image;
}
