// The Kernels view: an editor for a CUDA kernel, the form that launches it, and what it measured.

import {controlsFor} from "../../calls/fields.js";
import {catalogue} from "../../calls/finder.js";
import {readText} from "../../calls/literals.js";
import {h, redraw} from "../../core/dom.js";
import {remembered} from "../../core/session.js";
import {form, guardedButton, submitButton} from "../../widgets/controls.js";
import {busy, card, muted, notice, row} from "../../widgets/layout.js";
import {failureOf, liveCaller, loaded} from "../../widgets/problems.js";
import {argumentControls} from "./arguments.js";
import {comparisonCard} from "./comparison.js";
import {Draft} from "./draft.js";
import {EXAMPLES} from "./examples.js";
import {ARCHITECTURE, FIELDS, launchTexts, STEP} from "./job.js";
import {compile, launch, resultCard} from "./result.js";
import {sweepCard} from "./sweep.js";

const FIRST_EXAMPLE = "vector_add";

const state = remembered(() => ({draft: new Draft(), wasOpened: false}));

/** @type {View} */
export const kernels = {
  title: "Kernels",
  lead: "Compile, run, time and check a CUDA kernel of your own.",
  tasks: () => [state().draft.opening, ...state().draft.trials],
  drops: {suffix: ".cu", take: (file) => open(file.name, file)},
  draw: () => loaded(catalogue(), ({ops}) => bench(ops)),
};

/** @type {(name: string, file?: File) => Promise<void>} */
async function open(name, file) {
  const {draft} = state();
  state().wasOpened = true;
  if (draft.isBusy && file) {
    draft.opening.problem = {title: "Nothing was opened", detail: "Wait for the kernel, and drop the file again."};
    redraw();
  }
  if (!draft.isBusy && (await draft.open(name, file))) await compile(draft, false);
}

/** @param {Op[]} ops */
function bench(ops) {
  const {draft, wasOpened} = state();
  const gpus = Object.keys(ops[0].kernelsByDevice).filter((device) => device.startsWith("cuda"));
  const mayRun = gpus.length > 0;
  const submit = () => (mayRun ? launch(draft) : compile(draft));
  if (!wasOpened) open(FIRST_EXAMPLE);

  const examples = Object.keys(EXAMPLES).map((name) =>
    guardedButton(name, () => open(name), {
      "aria-pressed": name === draft.example?.name && !draft.isEdited,
      "aria-disabled": draft.isBusy,
    }),
  );
  const source = card(
    null,
    h("div", {class: "examples", role: "group", "aria-label": "Examples"}, examples),
    failureOf(draft.opening),
    draft.editor?.draw() ?? (draft.opening.running && busy("Loading…")),
    draft.editor && [
      row(
        submitButton(mayRun ? "Run" : "Compile", draft.isBusy),
        mayRun && guardedButton("Compile", () => compile(draft), {"aria-disabled": draft.isBusy}),
        h("small", {class: "minor"}, "Ctrl+Enter sends it, Ctrl+] and Ctrl+[ indent, and Tab leaves the editor."),
      ),
    ],
  );
  return [
    draft.trials.some(({problem}) => problem?.status === 403) && forbidden(),
    !mayRun &&
      notice(
        "This service has no GPU, so it only compiles kernels and checks their arguments. ",
        "Runs, sweeps and comparisons need one.",
      ),
    h(
      "div",
      {class: "split workbench"},
      form(submit, source, draft.editor && [argumentsCard(draft), launchCard(draft, gpus)]),
      draft.editor && resultCard(draft, mayRun),
    ),
    draft.editor && mayRun && h("div", {class: "split halves"}, sweepCard(draft, ops), comparisonCard(draft, ops)),
  ];
}

const forbidden = () =>
  notice(
    `The tenant ${liveCaller().data?.name} may not compile or run kernels here, since a kernel takes the GPU's time from others. `,
    "Whoever runs the service can allow it, by adding that name to ",
    h("code", {}, "warpline.kernels.tenants"),
    ".",
  );

/** @param {Draft} draft */
function argumentsCard({form, parameters, problem}) {
  const groups = parameters?.map((parameter) => argumentControls(form, parameter, problem));
  return card(
    "Arguments",
    groups?.length
      ? h("div", {class: "arguments"}, groups)
      : muted(groups ? "The kernel takes none." : "Their fields appear once the source compiles."),
  );
}

/** @type {(draft: Draft, gpus: string[]) => VNode} */
function launchCard({form, problem}, gpus) {
  // A field is judged with the block's extents in place.
  const filled = launchTexts(form);
  const fields = [
    ...FIELDS.geometry,
    ...(gpus.length ? FIELDS.run : []),
    ...FIELDS.code,
    ARCHITECTURE,
    ...(gpus.length > 1 ? [{name: "device", read: readText, choices: gpus}] : []),
  ].map((field) => ({...field, read: () => field.read(filled[field.name]?.trim() ?? "")}));
  const scope = {problem: (problem?.step ?? STEP) === STEP ? problem : undefined};
  return card("Launch", h("div", {class: "fields pairs"}, controlsFor(fields, form.launch, scope)));
}
