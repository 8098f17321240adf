// Background jobs: their progress, their phases, and their outputs.

import {isOpen, jobResult, progressBar, timesOf} from "../calls/result.js";
import {json} from "../core/api.js";
import {h} from "../core/dom.js";
import {dotted, duration, time} from "../core/format.js";
import {choose, currentRoute, linkTo} from "../core/route.js";
import {remembered} from "../core/session.js";
import {Task} from "../core/task.js";
import {field, guardedButton, input, select} from "../widgets/controls.js";
import {curlCommand} from "../widgets/curl.js";
import {badge, card, empty, minor, numeric, row, table} from "../widgets/layout.js";
import {Listing} from "../widgets/listing.js";
import {failureOf, liveCaller} from "../widgets/problems.js";
import {ask} from "../widgets/question.js";

const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];

const state = remembered(() => ({listing: new Listing("jobs"), status: "", tenant: "", action: new Task()}));

/** @type {View} */
export const jobs = {
  title: "Jobs",
  lead: "Jobs that run in the background, newest first. A call that waits for its answer leaves no record.",
  tasks: () => [state().action],
  draw(chosen) {
    const {listing, status, action} = state();
    const filters = h(
      "div",
      {class: "fields"},
      listing.searchField("Search by name"),
      field("Status", select(state(), "status", ["", ...STATUSES], "all")),
      isOperator() && field("Tenant", input(state(), "tenant", {type: "search", placeholder: "all"})),
    );
    const query = {name: listing.search.trim(), status, tenant: state().tenant.trim()};
    const list = listing.page(query, (shown) => (shown.length ? jobTable(shown, chosen) : noJobs(query)));
    const detail = listing.detail("job", chosen, `v1/jobs/${chosen}`, jobDetail);
    return [failureOf(action), h("div", {class: "split"}, card(null, filters, list), detail)];
  },
};

/** The operator sees every tenant's jobs, and may cancel them but not forget them. */
const isOperator = () => liveCaller().data?.operator;

/** @type {(shown: BackgroundJob[], chosen: string) => VNode} */
function jobTable(shown, chosen) {
  const rows = shown.map((job) => {
    const {queuedMs, ranMs} = timesOf(job);
    return [
      [
        state().listing.link(job.id, job.name ?? `…${job.id.slice(-8)}`, chosen),
        job.tenant && h("small", {class: "wrap"}, job.tenant),
      ],
      badge(job.status),
      job.error && job.status === "failed" ? h("code", {}, job.error.code) : progressBar(job.progress),
      time(job.createdAt),
      duration(queuedMs),
      ranMs === undefined ? "–" : duration(ranMs),
      actionButton(job),
    ];
  });
  const times = ["Sent", numeric("Queued"), numeric("Ran")].map(minor);
  const ids = shown.map(({id}) => id);
  return table(["Job", "Status", minor("Progress"), ...times, numeric("Action")], rows, ids);
}

/** @param {BackgroundJob} job */
const jobDetail = (job) => [
  h("h2", {class: "wrap"}, job.name, h("code", {}, job.id)),
  h(
    "small",
    {},
    dotted(job.tenant, `sent ${time(job.createdAt)}`, job.expiresAt && `kept until ${time(job.expiresAt)}`),
  ),
  jobResult(job),
  row(actionButton(job, " this job")),
];

/**
 * Cancel and Forget have keys of their own, so one never inherits the other's focus, or a press that began on it.
 *
 * @type {(job: BackgroundJob, object?: string) => Child}
 */
function actionButton(job, object) {
  if (!isOpen(job) && isOperator()) return null;
  const [verb, act] = isOpen(job) ? ["Cancel", cancel] : ["Forget", forget];
  const label = object ? null : `${verb} ${job.id}`;
  return guardedButton(verb + (object ?? ""), () => act(job), {
    key: verb,
    "aria-label": label,
    "aria-disabled": state().action.running,
  });
}

/** @type {(job: BackgroundJob) => string} */
const titleOf = ({id, name, tenant}) => (name ? `${name} (${id})` : id) + (tenant ? ` of ${tenant}` : "");

/** @param {BackgroundJob} job */
const cancel = (job) =>
  state().action.run(async () => {
    const detail = `It was sent at ${time(job.createdAt)}, and is ${job.status}. It will store nothing.`;
    if (!(await ask({title: `Cancel the job ${titleOf(job)}?`, detail, verb: "Cancel the job"}))) return;
    await json(`v1/jobs/${job.id}/cancel`, {method: "POST"});
  });

/** @param {BackgroundJob} job */
const forget = (job) =>
  state().action.run(async () => {
    const lost =
      job.status === "succeeded" ? "Its outputs are deleted, but not what it stored." : "Its record is deleted.";
    const detail = `It was sent at ${time(job.createdAt)}, and its status is ${job.status}. ${lost}`;
    if (!(await ask({title: `Forget the job ${titleOf(job)}?`, detail, verb: "Forget the job"}))) return;
    await json(`v1/jobs/${job.id}`, {method: "DELETE"});
    if (currentRoute().choice === job.id) choose("jobs");
  });

/** @param {{name: string, status: string, tenant: string}} query */
function noJobs({name, status, tenant}) {
  if (name || tenant) return empty("No job matches", "Change the search to see the rest.");
  if (status) return empty(`No job is ${status}`, "Choose another status to see the rest.");
  if (isOperator()) return empty("No background jobs");
  const playground = h("a", {href: linkTo("playground")}, "the playground");
  return empty(
    "No background jobs",
    h("p", {}, "Tick “In the background” in ", playground, ", or send one:"),
    curlCommand("v1/ops/sum", '{"x": [1, 2, 3]}', {Prefer: "respond-async"}),
  );
}
