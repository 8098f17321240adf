// Runs the call that a form describes, and shows its result for as long as that still belongs to the form.

import {json, Refusal} from "../core/api.js";
import {h, onceDrawn, reveal} from "../core/dom.js";
import {time} from "../core/format.js";
import {live} from "../core/live.js";
import {explainRace, findTensor} from "../core/names.js";
import {currentRoute, linkTo} from "../core/route.js";
import {Task} from "../core/task.js";
import {checkbox, form, guardedButton, submitButton} from "../widgets/controls.js";
import {curlCommand} from "../widgets/curl.js";
import {busy, card, empty, notice, row, stack, staleIf} from "../widgets/layout.js";
import {failureOf, loaded} from "../widgets/problems.js";
import {askToReplace} from "../widgets/question.js";
import {controlsFor, membersOf} from "./fields.js";
import {catalogue} from "./finder.js";
import {objectOf, readText} from "./literals.js";
import {jobResult} from "./result.js";

/**
 * @typedef {object} Call
 * @property {string} path
 * @property {Member[]} members its body, but for the job options and `store`
 * @property {{value?: string, name: string}[]} stores a call of one op names no value
 * @property {string[]} [ownStores] the names that a program stores under by itself
 * @property {{step?: string, field: string, text: string}[]} numberLikeNames
 */

const DEVICE = {name: "device", read: readText};
const NAME = {name: "name", label: "job name", read: readText, help: "To find it by, under Jobs."};

export class Runner {
  /** @type {Task<{job: Job, at: number}>} */
  task = new Task();
  background = false;
  dryRun = false;
  /** @type {import("./fields.js").Texts} */
  options = {};

  /** The request that the task's outcome answers. */
  #sent = "";
  #canStop = false;

  /**
   * What the service said of the call, unless the form has changed since.
   *
   * @param {Call} call
   */
  problemWith(call) {
    return this.#isOutdated(call) ? undefined : this.task.problem;
  }

  /** @type {(call: Call, ...fields: Child[]) => VNode} */
  form(call, ...fields) {
    return form(() => this.#run(call), ...fields);
  }

  /** @param {Call} call */
  optionControls(call) {
    const choices = Object.keys(catalogue().data?.ops[0].kernelsByDevice ?? {});
    const fields = this.#jobOptions().map((option) => (option === DEVICE ? {...option, choices} : option));
    return controlsFor(fields, this.options, {problem: this.problemWith(call)});
  }

  /** Only a background job leaves a record to be found by its name. */
  #jobOptions() {
    return this.background ? [NAME, DEVICE] : [DEVICE];
  }

  /** @param {boolean} [mustWait] whether the call can't be made yet */
  buttons(mustWait = false) {
    return row(
      submitButton("Run", this.task.running || mustWait),
      checkbox("In the background", this.background, (checked) => (this.background = checked)),
      checkbox("Dry run", this.dryRun, (checked) => (this.dryRun = checked)),
    );
  }

  /** @param {Call} call */
  outcome(call) {
    const {body, headers} = this.#request(call);
    return stack(
      h("div", {class: "outcome", "aria-live": "polite"}, card("Result", this.#result(call))),
      card("The same call with curl", curlCommand(call.path, body, headers)),
    );
  }

  /** @param {Call} call */
  #result(call) {
    const {running, stopped, problem, value} = this.task;
    if (running) return busy("Running…", this.#canStop && guardedButton("Stop", () => this.task.stop()));
    if (stopped) return notice("The run was stopped.");
    if (!problem && !value) return empty("Nothing has run yet", "Press Run, or Enter in any field.");
    const isOutdated = this.#isOutdated(call);
    return [
      isOutdated && notice("The form has changed since this ran. Run it again for the present result."),
      staleIf(isOutdated, failureOf(this.task, {ref: null}), value && resultOf(value.job, value.at)),
    ];
  }

  /** @param {Call} call */
  #isOutdated(call) {
    return this.#sent !== JSON.stringify(this.#request(call));
  }

  /**
   * @param {Call} call
   * @param {Map<string, number>} [replaced] the versions that it may store over; any other name must be free
   */
  #request({path, members, stores}, replaced) {
    /** @param {string} name */
    const clause = (name) =>
      JSON.stringify(
        replaced ? {name, ...(replaced.has(name) ? {ifMatch: replaced.get(name)} : {ifNoneMatch: "*"})} : name,
      );
    const body = [...members, ...membersOf(this.#jobOptions(), this.options)];
    if (stores[0]?.value) body.push(["store", objectOf(stores.map(({value = "", name}) => [value, clause(name)]))]);
    else if (stores[0]) body.push(["store", clause(stores[0].name)]);
    if (this.dryRun) body.push(["dryRun", "true"]);
    /** @type {Record<string, string>} */
    const headers = this.background && !this.dryRun ? {Prefer: "respond-async"} : {};
    return {path, body: objectOf(body), headers};
  }

  /** @param {Call} call */
  async #run(call) {
    if (this.task.running) return;
    const {view} = currentRoute();
    const names = this.dryRun ? [] : [...call.stores.map(({name}) => name), ...(call.ownStores ?? [])];
    const before = this.#sent;
    this.#sent = JSON.stringify(this.#request(call));
    // The service finishes a job that stores, or that is queued, whether or not its caller stays.
    this.#canStop = !names.length && !this.background;
    let declined = false;
    await this.task.run(async (signal) => {
      await refuseAmbiguity(call, signal);
      const replaced = await askToReplace(names, signal);
      if (!replaced) {
        declined = true;
        this.#sent = before;
        return;
      }
      const {body, headers} = this.#request(call, this.dryRun ? undefined : replaced);
      const job = await json(call.path, {method: "POST", body, headers, signal}).catch(explainRace(names.join(" or ")));
      return {job, at: Date.now()};
    });
    if (!declined && currentRoute().view === view) showOutcome();
  }
}

/** Goes to the field at fault, or else to the result, which in a narrow window lies below the whole form. */
function showOutcome() {
  onceDrawn("main", (main) => {
    const faulty = main.querySelector("[aria-invalid]");
    if (faulty instanceof HTMLElement) faulty.focus({preventScroll: true});
    reveal(faulty?.parentElement ?? main.querySelector(".outcome"));
  });
}

/** @type {(call: Pick<Call, "numberLikeNames">, signal: AbortSignal) => Promise<void>} */
export async function refuseAmbiguity({numberLikeNames}, signal) {
  for (const {step, field, text} of numberLikeNames) {
    if (!(await findTensor(text, signal))) continue;
    const detail = `${text} is a number, and also a stored tensor. Write "${text}" for the tensor, or +${text}.`;
    throw new Refusal({title: "Nothing was run", detail, step, field});
  }
}

/**
 * A background job is followed to its end.
 *
 * @type {(job: Job, at: number) => Child}
 */
function resultOf(job, at) {
  if (!job.progress) return [jobResult(job), h("small", {}, `Answered at ${time(at)}.`)];
  return [loaded(live(`v1/jobs/${job.id}`), jobResult), h("a", {href: linkTo("jobs", job.id)}, "Open it under Jobs")];
}
