// The console's frame: its navigation, and the view that the URL's fragment names.

import {h, mount, onceDrawn} from "./core/dom.js";
import {dropUndrawn} from "./core/live.js";
import {urlOf} from "./core/root.js";
import {choose, currentRoute, linkTo} from "./core/route.js";
import {remembered, workAs} from "./core/session.js";
import {builder} from "./views/builder.js";
import {devices} from "./views/devices.js";
import {jobs} from "./views/jobs.js";
import {kernels} from "./views/kernels/bench.js";
import {lab} from "./views/lab.js";
import {playground} from "./views/playground.js";
import {programs} from "./views/programs/list.js";
import {tensors} from "./views/tensors/list.js";
import {takeDrops} from "./views/tensors/upload.js";
import {threads} from "./views/threads.js";
import {usage} from "./views/usage.js";
import {button} from "./widgets/controls.js";
import {askForKey, keyDialog, keyWasRefused} from "./widgets/key.js";
import {busy} from "./widgets/layout.js";
import {liveCaller, outageNotice, problemBox, unknownLink} from "./widgets/problems.js";
import {questionDialog} from "./widgets/question.js";
import {themeButton} from "./widgets/theme.js";

/**
 * The views by their names in the URL, in the order of their links.
 *
 * @type {Map<string, View>}
 */
const VIEWS = new Map(
  Object.entries({devices, jobs, tensors, programs, usage, playground, builder, kernels, lab, threads}),
);
const HOME = "devices";

/**
 * What was last chosen in each view, which its link leads back to.
 *
 * @type {() => Map<string, string>}
 */
const lastChoices = remembered(() => new Map());

function page() {
  const {data: caller, problem} = liveCaller();
  // What one tenant has chosen means nothing to another.
  if (caller && workAs(caller)) choose(currentRoute().view);
  if (problem?.status === 401) keyWasRefused();

  const {view: given, choice} = currentRoute();
  const name = given || HOME;
  const view = VIEWS.get(name);
  if (caller) lastChoices().set(name, choice);
  const title = view?.title ?? "Not found";
  document.title = `${title} · Warpline`;

  let content;
  if (!view) content = unknownLink("view", name);
  else if (caller) content = view.draw(choice);
  else content = problem ? problemBox(problem) : busy("Loading…");
  return [
    header(name, caller),
    h(
      "main",
      {key: name, class: "stack", tabIndex: -1},
      h("div", {}, h("h1", {}, title), h("p", {class: "muted"}, view?.lead)),
      content,
    ),
    outageNotice(),
    questionDialog(),
    keyDialog(),
  ];
}

/** @type {(open: string, caller?: Caller) => VNode} */
const header = (open, caller) =>
  h(
    "header",
    {class: "top"},
    button("Skip to the view", focusView, {class: "skip"}),
    h(
      "a",
      {class: "brand", href: linkTo(HOME)},
      h("img", {src: urlOf("console/icon.svg"), alt: "", width: 24, height: 24}),
      "Warpline",
    ),
    h(
      "nav",
      {"aria-label": "Views"},
      [...VIEWS].map(([name, view]) => viewLink(name, view, name === open)),
    ),
    h(
      "div",
      {class: "tools"},
      // In a tab of its own, since leaving this page would end its work.
      h("a", {href: urlOf("docs"), target: "_blank"}, "API"),
      caller?.hasKey && button(`Key: ${caller.name}`, () => askForKey(), {class: "caller"}),
      themeButton(),
    ),
  );

/**
 * The link of a view that is not open has a mark while work goes on there, or if that has failed.
 *
 * @type {(name: string, view: View, isOpen: boolean) => VNode}
 */
function viewLink(name, view, isOpen) {
  const tasks = isOpen ? [] : (view.tasks?.() ?? []);
  const work = tasks.some(({running}) => running) ? "working" : tasks.some(({problem}) => problem) ? "failed" : null;
  const href = linkTo(name, lastChoices().get(name));
  return h("a", {href, "aria-current": isOpen ? "page" : null, "data-work": work, title: work ?? ""}, view.title);
}

const focusView = () => onceDrawn("main", (main) => main.focus({preventScroll: true}));

addEventListener("hashchange", ({oldURL, newURL}) => {
  const [before, now] = [oldURL, newURL].map((url) => new URL(url).hash.split("/")[1]);
  if (before !== now) {
    scrollTo(0, 0);
    focusView();
  } else {
    onceDrawn(".detail", (detail) => detail.focus({preventScroll: true}));
  }
});
takeDrops(VIEWS);
mount(page, /** @type {Element} */ (document.querySelector("#console")), dropUndrawn);
