// Keeps the service's replies current for as long as the page draws them. A view asks for a path while it draws, and
// is drawn again whenever the reply changes. What no drawing asks for is dropped, so an old reply never comes back.

import {json, problemOf} from "./api.js";
import {redraw} from "./dom.js";
import {currentKey, entryOf} from "./session.js";

const POLL_MS = 1000;
const OVERDUE_MS = 3000;
const TIMEOUT_MS = 30_000;

/**
 * The latest reply from one path.
 *
 * @template Data
 */
export class Resource {
  /** @type {Data | undefined} */
  data;
  /** @type {ProblemDocument | undefined} */
  problem;
  receivedAt = 0;
  /** The reply that should renew the data is late. */
  overdue = false;
  /** The data answers an earlier path or version than the one that is now asked for. */
  superseded = false;

  #target = {path: "", version: 0, everyMs: POLL_MS};
  #call = new AbortController();
  #timer = 0;

  get isCurrent() {
    return !this.problem && !this.overdue && !this.superseded;
  }

  /** @param {{path: string, version: number, everyMs: number}} target */
  follow(target) {
    if (target.path === this.#target.path && target.version === this.#target.version) return;
    this.#target = target;
    this.superseded = true;
    this.problem = undefined;
    this.#load();
  }

  refresh() {
    if (Number.isFinite(this.#target.everyMs)) this.#load();
  }

  stop() {
    this.#call.abort();
    clearTimeout(this.#timer);
  }

  async #load() {
    this.stop();
    const {signal} = (this.#call = new AbortController());
    this.#timer = setTimeout(() => {
      this.overdue = true;
      redraw();
    }, OVERDUE_MS);
    try {
      const data = await json(this.#target.path, {signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])});
      if (signal.aborted) return;
      // An equal reply keeps its identity, and so the figures that were drawn from it.
      if (JSON.stringify(data) !== JSON.stringify(this.data)) this.data = data;
      this.problem = undefined;
      this.receivedAt = Date.now();
    } catch (error) {
      if (signal.aborted) return;
      this.problem = problemOf(error);
      if (this.superseded || !mayPass(this.problem)) this.data = undefined;
    }
    clearTimeout(this.#timer);
    this.overdue = this.superseded = false;
    this.#schedule();
    redraw();
  }

  #schedule() {
    // A key that was refused stays refused, and the service logs each try.
    if (this.problem?.status === 401 || this.problem?.status === 403) return;
    const delay = this.problem && mayPass(this.problem) ? POLL_MS : this.#target.everyMs;
    if (!Number.isFinite(delay)) return;
    this.#timer = setTimeout(() => (document.hidden ? this.#schedule() : this.#load()), delay);
  }
}

/** @type {(problem: ProblemDocument) => boolean} */
const mayPass = ({status}) => !status || status === 429 || status >= 500;

/** @type {Map<string, Resource<any>>} */
const resources = new Map();
/** @type {Set<string>} */
const drawn = new Set();

/**
 * Gives the latest reply from a path. Call it while drawing.
 *
 * @param {string} path
 * @param {object} [options]
 * @param {number} [options.everyMs] the time between calls; Infinity for a reply that does not change
 * @param {number} [options.version] makes it call again whenever this changes
 * @param {string} [options.slot] paths that share a slot show each other's data until their own has come
 * @returns {Resource<any>}
 */
export function live(path, {everyMs = POLL_MS, version = 0, slot = path} = {}) {
  const id = `${currentKey()} ${slot}`;
  const resource = entryOf(resources, id, () => new Resource());
  resource.follow({path, version, everyMs});
  drawn.add(id);
  return resource;
}

/** Stops following the paths that the last drawing did not ask for. */
export function dropUndrawn() {
  for (const [id, resource] of resources) {
    if (drawn.has(id)) continue;
    resource.stop();
    resources.delete(id);
  }
  drawn.clear();
}

/** Asks for everything again at once, as after a write. */
export const refreshAll = () => resources.forEach((resource) => resource.refresh());

document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
