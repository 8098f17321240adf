// Runs what the user asks for, such as an upload or a job. A task belongs to a view's state and not to its elements,
// so it goes on while another view is open, and its outcome is there when the user comes back.

import {problemOf} from "./api.js";
import {redraw} from "./dom.js";
import {refreshAll} from "./live.js";

let unfinished = 0;

/** @template Value */
export class Task {
  running = false;
  /** @type {Value | undefined} */
  value;
  /** @type {ProblemDocument | undefined} */
  problem;
  stopped = false;

  #stopping = new AbortController();

  /**
   * Does nothing while the task runs already. Work that gives no value, since the user said no, keeps the last one.
   *
   * @param {(signal: AbortSignal) => Promise<Value | undefined>} work
   */
  async run(work) {
    if (this.running) return;
    const {signal} = (this.#stopping = new AbortController());
    this.running = true;
    this.stopped = false;
    this.problem = undefined;
    unfinished++;
    redraw();
    try {
      this.value = (await work(signal)) ?? this.value;
    } catch (error) {
      this.value = undefined;
      this.stopped = signal.aborted;
      if (!this.stopped) this.problem = problemOf(error);
    }
    this.running = false;
    unfinished--;
    redraw();
    // After the drawing, which drops what the work has deleted, and what belonged to a key that it has replaced.
    queueMicrotask(refreshAll);
  }

  stop() {
    this.#stopping.abort();
  }

  /** Forgets the last outcome. */
  clear() {
    this.value = this.problem = undefined;
    this.stopped = false;
  }
}

addEventListener("beforeunload", (event) => {
  if (unfinished > 0) event.preventDefault();
});
