// The keyboard. A command is { keys, label, run, repeats }, and each also has a button for touch.
import { ask } from "./dialogs.js";
import { h } from "./dom.js";

const SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space", Escape: "Esc" };
let bound = [];
let usesPointer = false;

const keyCap = (key) => h("kbd", {}, SHOWN[key] ?? (key.length === 1 ? key.toUpperCase() : key));

// A function is asked at each key, for commands that come and go.
export const bindKeys = (commands) => (bound = commands);

const commands = () => (typeof bound === "function" ? bound() : bound).filter((command) => command.keys?.length);

export function keyButton({ keys = [], label, run }, attributes = {}, content = label) {
  const cap = keys.length ? keyCap(keys[0]) : null;
  if (cap) cap.ariaHidden = "true";
  return h("button", { type: "button", onclick: () => run(), ...attributes }, cap, content);
}

export function showKeys() {
  const rows = commands().map(({ keys, label }) => [h("dt", {}, keys.map(keyCap)), h("dd", {}, label)]);
  const body = rows.length ? h("dl", { class: "keys" }, rows) : h("p", {}, "Tab and Enter reach all that is here.");
  ask({ title: "Keys", body, action: "Close", cancel: null });
}

// Where the layout has other letters, or needs Shift for digits, the key's place on the keyboard serves.
function namesOf(event) {
  const typed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const [, letter, digit] = event.code.match(/^(?:Key(.)|Digit(.))$/) ?? [];
  return [typed, digit, /^[ -~]$/.test(typed) ? null : letter?.toLowerCase()];
}

addEventListener("keydown", (event) => {
  usesPointer = false;
  const names = namesOf(event);
  const isTyping = event.target.closest("dialog, select, textarea, input:not([type=range])");
  const isOwnKey = event.target.closest("button, a, summary") && ["Enter", " "].includes(event.key);
  const isSliding = event.target.matches("input[type=range]") && event.key.startsWith("Arrow");
  const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && !names.includes("z"));
  if (event.defaultPrevented || isTyping || isOwnKey || isSliding || isShortcut) return;
  if (event.key === "?") return showKeys();
  const command = commands().find(({ keys }) => keys.some((key) => names.includes(key)));
  if (!command) return;
  event.preventDefault();
  if (!event.repeat || command.repeats) command.run(event); // a held key must not decide fish that nobody saw
});

// What was clicked does not keep the keyboard, or Enter would press it again.
addEventListener("pointerdown", () => (usesPointer = true));
for (const [kind, controls] of [
  ["click", "button, a"],
  ["change", "select, input[type=range]"],
]) {
  const release = (event) => usesPointer && !event.target.closest("dialog") && event.target.closest(controls)?.blur();
  addEventListener(kind, release, { capture: true });
}
