// Plays footage that comes in pieces, with marks over it. It loads ahead, so the next piece shows at once.
// A piece is { url, zero_s, start_s, end_s }: its video's time 0 is zero_s on the footage's clock.
import { whyNot } from "./api.js";
import { clamp, fill, h, menu, svg } from "./dom.js";
import { keyButton } from "./keys.js";
import { recall, remember } from "./memory.js";
import { clock } from "./words.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const [STEP_S, JUMP_S] = [0.05, 5];

export class Player {
  #videos = new Map(); // by url: the one that shows, and those to come
  furthest = 0; // the latest time that has been shown
  #pieces = [];
  #coming = [];
  #piece = null;
  #video = null;
  #marks = () => [];
  #drawn = null;
  #isPaused = false;
  #showsMarks = true;
  #overlay = svg("svg", { class: "marks", "aria-hidden": "true" });
  #message = h("p", { class: "message" });
  #stage = h("div", { class: "stage", onclick: () => this.pause(!this.#isPaused) }, this.#overlay, this.#message);
  #slider = h("input", {
    type: "range",
    step: "any",
    "aria-label": "Time",
    oninput: () => this.seek(+this.#slider.value),
  });
  #ticks = h("div", { class: "ticks" });
  #clock = h("span", { class: "clock" });
  #toggle = h("button", { class: "toggle", onclick: () => this.pause(!this.#isPaused) });

  // `name` is what its speed is remembered under.
  constructor(name, signal, { loops = false } = {}) {
    Object.assign(this, { name, loops, speed: recall(`speed.${name}`, 1) });
    this.speeds = menu(
      SPEEDS.map((speed) => [speed, `${speed}×`]),
      this.speed,
      (speed) => this.#setSpeed(+speed),
    );
    this.speeds.ariaLabel = "Speed";
    const faster = (steps) => () =>
      this.#setSpeed(SPEEDS[clamp(SPEEDS.indexOf(this.speed) + steps, 0, SPEEDS.length - 1)]);
    const step = (seconds) => () => (this.pause(true), this.seek(this.time + seconds));
    const marks = { keys: ["t"], label: "Marks", run: () => (this.#showsMarks = !this.#showsMarks) };
    this.commands = [
      { keys: [" "], label: "Pause or play", run: () => this.pause(!this.#isPaused) },
      { keys: [","], label: "Step back", run: step(-STEP_S), repeats: true },
      { keys: ["."], label: "Step on", run: step(STEP_S), repeats: true },
      { keys: ["-", "["], label: "Slower", run: faster(-1) },
      { keys: ["+", "=", "]"], label: "Faster", run: faster(1) },
      marks,
    ];
    this.jumps = [
      { keys: ["ArrowLeft"], label: `${JUMP_S} s back`, run: () => this.seek(this.time - JUMP_S), repeats: true },
      { keys: ["ArrowRight"], label: `${JUMP_S} s on`, run: () => this.seek(this.time + JUMP_S), repeats: true },
    ];
    const track = h("div", { class: "track" }, this.#ticks, this.#slider);
    const controls = h("div", { class: "controls" }, this.#toggle, track, this.#clock, this.speeds, keyButton(marks));
    this.element = h("div", { class: "player" }, this.#stage, controls);
    const eachFrame = () => signal.aborted || (this.#follow(), requestAnimationFrame(eachFrame));
    eachFrame();
    signal.addEventListener("abort", () => this.#keepOnly([]));
  }

  get time() {
    return this.#piece ? this.#piece.zero_s + this.#video.currentTime : 0;
  }

  // `marks(time, size)` gives what to draw. `coming` are pieces that will be asked for next.
  show(pieces, { marks = () => [], coming = [], missing = "" } = {}) {
    [this.#pieces, this.#marks, this.#coming, this.#drawn] = [pieces, marks, coming, null];
    this.#video?.pause();
    this.#video?.remove();
    this.#piece = this.#video = null;
    fill(this.#overlay);
    this.#message.textContent = missing;
    this.pause(false);
    if (pieces.length) {
      Object.assign(this.#slider, { min: pieces[0].start_s, max: pieces.at(-1).end_s });
      this.seek(pieces[0].start_s);
    }
    this.setTicks([]);
  }

  loadAhead(coming) {
    this.#coming = coming;
    const next = this.#pieces.slice(this.#pieces.indexOf(this.#piece) + 1).slice(0, 2);
    this.#keepOnly([this.#piece, ...next, ...coming].filter(Boolean));
  }

  // Each is { time, kind }.
  setTicks(ticks) {
    const [start, end] = [+this.#slider.min, +this.#slider.max];
    const tick = ({ time, kind }) =>
      h("i", { class: kind, style: { left: `${(100 * (time - start)) / (end - start)}%` } });
    fill(this.#ticks, ticks.map(tick));
  }

  pause(isPaused) {
    this.#isPaused = isPaused;
    this.#toggle.ariaLabel = isPaused ? "Play" : "Pause";
    if (isPaused) return this.#video?.pause();
    if (this.#hasEnded() && this.#piece === this.#pieces.at(-1)) this.seek(this.#pieces[0].start_s);
    this.#video?.play().catch(() => {}); // it is refused when another clip takes its place first
  }

  seek(time) {
    const piece = this.#pieces.find(({ end_s }) => time < end_s) ?? this.#pieces.at(-1);
    if (!piece) return;
    const video = this.#videoOf(piece);
    const wanted = clamp(time, piece.start_s, piece.end_s) - piece.zero_s;
    if (Math.abs(video.currentTime - wanted) > 0.001) video.currentTime = wanted;
    this.#piece = piece;
    if (video !== this.#video) {
      this.#video?.pause();
      this.#video?.remove();
      this.#stage.prepend((this.#video = video));
      this.#message.textContent = "";
      this.loadAhead(this.#coming);
    }
    video.playbackRate = this.speed;
    if (!this.#isPaused) video.play().catch(() => {});
  }

  #videoOf({ url, zero_s, start_s }) {
    if (this.#videos.has(url)) return this.#videos.get(url);
    const video = h("video", { src: url, preload: "auto", playsinline: true });
    Object.assign(video, { muted: true, currentTime: start_s - zero_s });
    video.addEventListener("error", async () => {
      if (this.#videos.get(url) === video) this.#videos.delete(url); // so that it is tried afresh
      if (video !== this.#video) return;
      const reason = await whyNot(url);
      if (video === this.#video) this.#message.textContent = reason;
    });
    this.#videos.set(url, video);
    return video;
  }

  // A browser allows a page only so many decoders and connections.
  #keepOnly(pieces) {
    for (const [url, video] of this.#videos) {
      if (pieces.some((piece) => piece.url === url)) continue;
      this.#videos.delete(url);
      video.removeAttribute("src");
      video.load();
    }
    for (const piece of pieces) if (piece !== this.#piece) this.#videoOf(piece);
  }

  #setSpeed(speed) {
    remember(`speed.${this.name}`, (this.speeds.value = this.speed = speed));
    if (this.#video) this.#video.playbackRate = speed;
  }

  #hasEnded() {
    return this.#video?.readyState > 0 && (this.#video.ended || this.time >= this.#piece.end_s - 0.001);
  }

  #follow() {
    const video = this.#video;
    this.#stage.classList.toggle("waiting", Boolean(video) && video.readyState < 2 && !video.error);
    if (!video?.videoWidth) return;
    this.furthest = Math.max(this.furthest, this.time);
    if (!this.#isPaused && !video.seeking && this.#hasEnded()) return this.#moveOn();
    const [time, size] = [this.time, [video.videoWidth, video.videoHeight]];
    const state = `${time} ${size} ${this.#showsMarks}`;
    if (state === this.#drawn) return;
    this.#drawn = state;
    this.#overlay.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    fill(this.#overlay, this.#showsMarks && this.#marks(time, size));
    this.#slider.value = time;
    this.#clock.textContent = `${clock(time - this.#slider.min, 1)} / ${clock(this.#slider.max - this.#slider.min, 1)}`;
  }

  #moveOn() {
    const next = this.#pieces[this.#pieces.indexOf(this.#piece) + 1] ?? (this.loops && this.#pieces[0]);
    if (next) return this.seek(next.start_s);
    this.pause(true);
  }
}
