// The passages that a reviewer walks through, fetched a few ahead of where they are.
import { get } from "./api.js";

const AHEAD = 12;

export class Queue {
  passages = [];
  index = 0;
  #fetching = Promise.resolve();
  #isWaiting = false; // a fetch has yet to begin, and will do for any that are asked for meanwhile

  constructor({ first, period, ...wanted }) {
    Object.assign(this, { first, wanted });
  }

  get current() {
    return this.passages[this.index];
  }

  upcoming(most) {
    return this.passages.slice(this.index + 1, this.index + 1 + most);
  }

  async start() {
    if (this.first) this.passages.push(await get(`passages/${encodeURIComponent(this.first)}`));
    await this.refresh();
  }

  // Those not yet shown are fetched afresh, which leaves out what other reviewers have decided meanwhile.
  refresh() {
    if (this.#isWaiting) return this.#fetching;
    this.#isWaiting = true;
    return (this.#fetching = this.#fetching.catch(() => {}).then(() => this.#fetch()));
  }

  async #fetch() {
    this.#isWaiting = false;
    const shown = () => this.passages.filter((passage) => passage.wasShown || passage.id === this.first);
    const fresh = await get("passages", {
      ...this.wanted,
      ...shown().findLast(({ place }) => place)?.place,
      most: AHEAD,
    });
    const kept = shown();
    const ids = new Set(kept.map(({ id }) => id));
    this.passages = [...kept, ...fresh.filter(({ id }) => !ids.has(id))];
  }

  // The place after the last is the queue's end.
  async move(steps) {
    if (this.index + steps >= this.passages.length) await this.refresh();
    this.index = Math.max(Math.min(this.index + steps, this.passages.length), 0);
  }

  // A passage that it lacks, such as one decided in another view, is put before the present one.
  moveTo(passage) {
    const index = this.passages.findIndex(({ id }) => id === passage.id);
    if (index < 0) this.passages.splice(this.index, 0, passage);
    else this.index = index;
  }
}
