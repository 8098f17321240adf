// Saved programs: searching and listing them, and the chosen one's versions.

import {json, withQuery} from "../../core/api.js";
import {h} from "../../core/dom.js";
import {bytes, counted, dotted, time} from "../../core/format.js";
import {live} from "../../core/live.js";
import {explainRace} from "../../core/names.js";
import {choose, currentRoute} from "../../core/route.js";
import {entryOf, remembered} from "../../core/session.js";
import {Task} from "../../core/task.js";
import {field, guardedButton, select} from "../../widgets/controls.js";
import {curlCommand} from "../../widgets/curl.js";
import {card, empty, numeric, row, table} from "../../widgets/layout.js";
import {Listing} from "../../widgets/listing.js";
import {failureOf, loaded} from "../../widgets/problems.js";
import {ask} from "../../widgets/question.js";
import {callForm, callTasks} from "./call.js";
import {modelCard, modelTask, takeModel} from "./model.js";
import {signature, sourceOf} from "./source.js";

const EXAMPLE = `{"parameters": {"x": {"dtype": "float64", "shape": ["n"]}},
    "steps": [{"id": "total", "op": "sum", "x": "x"}]}`;

const state = remembered(() => ({
  listing: new Listing("programs"),
  /** The version that is picked of each program, or nothing for its newest. */
  picks: /** @type {Map<string, {version: string}>} */ (new Map()),
  removal: new Task(),
}));

/** @type {View} */
export const programs = {
  title: "Programs",
  lead: "Jobs that are saved under a name, with typed parameters.",
  tasks: () => [state().removal, modelTask(), ...callTasks()],
  drops: {suffix: ".onnx", take: takeModel},
  draw(chosen) {
    const {listing, removal} = state();
    const contains = listing.search.trim();
    const list = listing.page({contains}, (shown) => (shown.length ? programTable(shown, chosen) : none(contains)));
    const detail = listing.detail("program", chosen, pathOf(chosen), pickedVersion);
    return [
      failureOf(removal),
      h("div", {class: "split wide-detail"}, card(null, listing.searchField("Search by name"), list), detail),
      modelCard(),
    ];
  },
};

/** @type {(name: string, version?: number, part?: string) => string} */
const pathOf = (name, version, part = "") => withQuery(`v1/programs/${name}${part}`, {version});

/** @param {string} search */
const none = (search) =>
  search
    ? empty("No program matches", `No name holds “${search}”.`)
    : empty("No saved programs", "Put one, and it appears here:", curlCommand(pathOf("total"), EXAMPLE, {}, "PUT"));

/** @type {(shown: ProgramInfo[], chosen: string) => VNode} */
function programTable(shown, chosen) {
  const rows = shown.map(({name, version, createdAt}) => [
    state().listing.link(name, name, chosen),
    version,
    ...(chosen ? [] : [time(createdAt)]),
  ]);
  const names = shown.map(({name}) => name);
  return table(["Name", numeric("Version"), ...(chosen ? [] : [numeric("Saved")])], rows, names);
}

/** @param {Program} newest */
function pickedVersion(newest) {
  const {name, versions} = newest;
  const pick = entryOf(state().picks, name, () => ({version: ""}));
  if (!versions.includes(Number(pick.version))) pick.version = "";
  const choices = ["", ...versions.map(String).toReversed()];
  const tools = h(
    "div",
    {class: "fields narrow"},
    field("Version", select(pick, "version", choices, `newest, ${newest.version}`)),
  );
  // A version never changes, so it is fetched once.
  const picked = pick.version && live(pathOf(name, Number(pick.version)), {everyMs: Infinity});
  return [
    h("h2", {class: "wrap"}, name),
    versions.length > 1 && tools,
    picked ? loaded(picked, (program) => describe(program, newest)) : describe(newest, newest),
  ];
}

/** @type {(program: Program, newest: Program) => Child} */
function describe(program, newest) {
  const {name, version, batches, reason} = program;
  const removing = {"aria-disabled": state().removal.running};
  return [
    h(
      "small",
      {},
      dotted(
        `${program.format ? "ONNX model, " : ""}version ${version}`,
        `saved ${time(program.createdAt)}`,
        bytes(program.bytes),
      ),
    ),
    signature(program),
    h("small", {}, batches ? "Calls that wait together can share a pass." : `Each call runs alone: ${reason}`),
    // A model's source is its whole file, and it stores nothing of its own.
    program.format ? callForm(program, pathOf(name, version), {steps: []}) : stepsAndForm(program),
    row(
      newest.versions.length > 1 && guardedButton(`Delete version ${version}`, () => remove(newest, version), removing),
      guardedButton("Delete the program", () => remove(newest), removing),
    ),
  ];
}

/** @param {Program} program */
function stepsAndForm(program) {
  const {name, version} = program;
  const source = live(pathOf(name, version, "/source"), {everyMs: Infinity, slot: `source of ${name}`});
  return loaded(source, (document) => [
    sourceOf(document),
    callForm(program, pathOf(name, version), source.isCurrent ? document : undefined),
  ]);
}

/**
 * Deletes one version, or all of those that the question counted.
 *
 * @type {(newest: Program, version?: number) => Promise<void>}
 */
const remove = ({name, versions, version: latest}, version) =>
  state().removal.run(async () => {
    const title = version ? `Delete version ${version} of ${name}?` : `Delete the program ${name}?`;
    const effect = version
      ? `Calls that name no version then run version ${versions.findLast((other) => other !== version)}.`
      : `This deletes its ${counted(versions.length, "version")}, and calls of it then fail.`;
    if (!(await ask({title, detail: `${effect} It can't be undone.`, verb: "Delete"}))) return;
    const headers = {"If-Match": `"${version ?? latest}"`};
    await json(pathOf(name, version), {method: "DELETE", headers}).catch(explainRace(name));
    if (!version && currentRoute().choice === name) choose("programs");
  });
