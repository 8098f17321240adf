// Background jobs: their progress, their phases, and their outputs.

import {json, jsonIfFound, withQuery} from "../api.js";
import {command, curlLine} from "../curl.js";
import {fill, h, refill} from "../dom.js";
import {duration, time} from "../format.js";
import {phaseBar, phaseLegend} from "../phases.js";
import {jobResult} from "../result.js";
import {attempt, poll} from "../tasks.js";
import {badge, button, card, empty, field, heading, pager, select, table} from "../widgets.js";

const PAGE = 20;
const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];

/** @type {(job: Job) => boolean} */
const isOpen = ({status}) => status === "queued" || status === "running";

/** @type {View} */
export function jobs(page, signal, chosen) {
  const [problems, refusals, list, detail] = [h("div"), h("div"), h("div"), h("div")];
  const filter = select("status", ["all", ...STATUSES]);
  /** @type {string[]} */
  const cursors = [];
  /**
   * A list leaves out timings and outputs, so each job that has succeeded is fetched whole, once.
   *
   * @type {Map<string, BackgroundJob>}
   */
  let succeeded = new Map();
  const lead = "Jobs that run in the background, newest first. A call that waits for its answer leaves no record.";
  page.append(
    heading("Jobs", lead, field("Status", filter)),
    problems,
    refusals,
    h("div", {class: "split"}, list, detail),
  );

  const refresh = poll(problems, signal, async (polling) => {
    const status = filter.value === "all" ? undefined : filter.value;
    /** @type {{jobs: BackgroundJob[], nextCursor?: string}} */
    const listed = await json(withQuery("v1/jobs", {status, limit: PAGE, cursor: cursors.at(-1)}), {signal: polling});
    const whole = async (/** @type {BackgroundJob} */ job) =>
      succeeded.get(job.id) ?? (await jsonIfFound(`v1/jobs/${job.id}`, {signal: polling})) ?? job;
    const shown = await Promise.all(listed.jobs.map((job) => (job.status === "succeeded" ? whole(job) : job)));
    succeeded = new Map(shown.filter((job) => job.status === "succeeded").map((job) => [job.id, job]));

    refill(list, [listed, status, chosen, cursors, shown.some(isOpen) && Date.now()], () =>
      card(
        null,
        shown.length ? [jobTable(shown), phaseLegend()] : noJobs(status),
        pager(cursors, listed.nextCursor, refresh),
      ),
    );
    let job = shown.find(({id}) => id === chosen);
    if (!job && chosen && (listed.nextCursor || cursors.length)) {
      job = await jsonIfFound(`v1/jobs/${encodeURIComponent(chosen)}`, {signal: polling});
      if (!job) chosen = "";
    }
    refill(detail, job ?? null, () => job && card(h("code", {}, job.id), jobResult(job)));
  });
  filter.addEventListener("change", () => {
    cursors.length = 0;
    refresh();
  });

  /** @param {BackgroundJob[]} shown */
  function jobTable(shown) {
    const rows = shown.map((job) => {
      const {id, status, progress} = job;
      const [verb, method, path] = isOpen(job) ? ["Cancel", "POST", `${id}/cancel`] : ["Forget", "DELETE", id];
      const current = id === chosen && "true";
      return [
        button(id.slice(-8), () => choose(id), {class: "link", title: id, "data-focus": id, "aria-current": current}),
        badge(status),
        h(
          "span",
          {class: "row"},
          h("progress", {value: progress.done, max: progress.total, "aria-label": "Steps"}),
          `${progress.done}/${progress.total}`,
        ),
        job.error ? h("span", {class: "muted"}, job.error.code) : phaseBar(phasesOf(job)),
        time(job.createdAt),
        duration(Math.max(0, instant(job.finishedAt) - instant(job.createdAt))),
        button(verb, () => act(method, path), {"aria-label": `${verb} ${id}`, "data-focus": `${verb} ${id}`}),
      ];
    });
    return table(["Job", "Status", "Steps", "Phases", "Sent", "#Time", "#Action"], rows);
  }

  /** @param {string} id */
  async function choose(id) {
    chosen = id;
    history.replaceState(null, "", `#/jobs/${id}`);
    await refresh();
    detail.scrollIntoView({block: "nearest"});
  }

  /** @type {(method: string, path: string) => Promise<void>} */
  async function act(method, path) {
    fill(refusals);
    await attempt(refusals, () => json(`v1/jobs/${path}`, {method}));
    await refresh();
  }
}

/** @type {(text?: string) => number} */
const instant = (text) => (text ? Date.parse(text) : Date.now());

/**
 * Until a job has succeeded, all that is known is how long it waited, and how long it has run.
 *
 * @type {(job: BackgroundJob) => (phase: string) => number | undefined}
 */
function phasesOf({timings, createdAt, startedAt, finishedAt}) {
  const started = instant(startedAt ?? finishedAt);
  const known = timings ?? {
    queueMs: started - instant(createdAt),
    computeMs: startedAt ? instant(finishedAt) - started : 0,
  };
  return (phase) => known[`${phase}Ms`];
}

/** @type {(status?: string) => HTMLElement} */
function noJobs(status) {
  if (status) return empty(`No job is ${status}`, "Choose another status to see the rest.");
  return empty(
    "No background jobs",
    h("p", {}, "Tick “In the background” in ", h("a", {href: "#/playground"}, "the playground"), ", or send one:"),
    command(curlLine("v1/ops/sum", '{"x": [1, 2, 3]}', {Prefer: "respond-async"})),
  );
}
