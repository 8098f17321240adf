// Finds an op by its name, or by what it does.

import {h} from "../core/dom.js";
import {live} from "../core/live.js";
import {button, field, input} from "../widgets/controls.js";
import {muted, stack} from "../widgets/layout.js";

const MAX_MATCHES = 6;
const STOP_WORDS = new Set("a an and by each for from how i in is it of on the to two with".split(" "));

/**
 * What people call an op's work, where its summary does not say so.
 *
 * @type {Record<string, string>}
 */
const KEYWORDS = {
  abs: "absolute value",
  add: "plus addition",
  arange: "range sequence linspace",
  argsort: "rank order",
  astype: "cast convert dtype",
  cholesky: "factor decomposition positive definite",
  clip: "clamp limit",
  concat: "concatenate stack append combine",
  conv: "convolution filter",
  cumsum: "cumulative prefix scan",
  det: "determinant",
  divide: "ratio quotient",
  dot: "inner product",
  eigh: "eigen pca spectrum",
  exp: "exponential",
  fft: "fourier spectrum frequency",
  full: "zeros ones constant fill",
  inv: "inverse invert",
  isnan: "missing",
  launch: "cuda kernel custom own compile",
  lstsq: "least squares linear regression fit line",
  matmul: "matrix multiply multiplication product gemm linear layer",
  max: "biggest highest maximum",
  maximum: "relu",
  mean: "average",
  min: "lowest minimum",
  multiply: "times elementwise product",
  nonzero: "find positions",
  norm: "length distance euclidean",
  normalize: "unit length",
  prod: "product",
  quantile: "median percentile",
  random_normal: "gaussian noise",
  remainder: "modulo",
  reshape: "flatten",
  scatter: "assign put",
  search: "nearest neighbours neighbors closest similar similarity knn embeddings cosine",
  segment_sum: "group count histogram bincount",
  softmax: "probabilities",
  solve: "linear system equations",
  subtract: "minus difference",
  sum: "total add up",
  svd: "pca low rank",
  take: "gather lookup select rows columns",
  topk: "top best biggest highest",
  transpose: "swap permute",
  unique: "distinct deduplicate",
  where: "if else select mask",
};

/** @type {() => import("../core/live.js").Resource<{ops: Op[]}>} */
export const catalogue = () => live("v1/ops", {everyMs: Infinity});

/** @type {(text: string) => string[]} */
const wordsOf = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !STOP_WORDS.has(word));

/**
 * A whole word counts most, then one that is still being typed, or that has another ending.
 *
 * @type {(word: string, text: string) => number}
 */
function likeness(word, text) {
  const words = wordsOf(text);
  if (words.includes(word)) return 2;
  return words.some((other) => other.startsWith(word) || (other.length > 3 && word.startsWith(other))) ? 1 : 0;
}

/**
 * A name of one word counts most. A word of a longer name counts less than a keyword, so "average" finds `mean` before `average_pool`.
 *
 * @type {(op: Op, search: string) => number}
 */
function scoreOf({name, family, summary}, search) {
  const scores = wordsOf(search).map((word) =>
    Math.max(
      (name.includes("_") ? 2.5 : 4) * likeness(word, name),
      3 * likeness(word, KEYWORDS[name] ?? ""),
      2 * likeness(word, summary),
      likeness(word, family),
    ),
  );
  return scores.reduce((sum, score) => sum + score, name === search.trim().toLowerCase() ? 1 : 0);
}

/** @type {(ops: Op[], search: string) => Op[]} */
const matchesOf = (ops, search) =>
  ops
    .map((op) => ({op, score: scoreOf(op, search)}))
    .filter(({score}) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({op}) => op);

/**
 * A search field with the best matches under it. Enter picks the first.
 *
 * @type {(ops: Op[], state: {search: string}, pick: (op: Op) => void, beside: Child) => VNode}
 */
export function opFinder(ops, state, pick, beside) {
  const matches = matchesOf(ops, state.search);
  /** @param {Op} op */
  function take(op) {
    state.search = "";
    pick(op);
  }
  const search = input(state, "search", {
    type: "search",
    placeholder: "what it does, as: average",
    onKeyDown(event) {
      if (event.key !== "Enter") return;
      // It must not send a form that lies around it.
      event.preventDefault();
      if (matches.length) take(matches[0]);
    },
  });
  return stack(
    h("div", {class: "fields"}, field("Find an op", search), beside),
    state.search.trim() &&
      h(
        "div",
        {class: "matches", role: "group", "aria-label": "Matching ops"},
        matches.map((op) => button([h("code", {}, op.name), muted(op.summary)], () => take(op), {key: op.name})),
        !matches.length && h("small", {role: "status"}, "No op matches. Try another word, or look through the list."),
      ),
  );
}

/** @type {(ops: Op[], chosen: string, pick: (name: string) => unknown) => VNode} */
export const opSelect = (ops, chosen, pick) =>
  h(
    "select",
    {value: chosen, onChange: (event) => pick(event.target.value)},
    [...Map.groupBy(ops, (op) => op.family)].map(([label, family]) =>
      h("optgroup", {label}, ...family.map(({name}) => h("option", {value: name}, name))),
    ),
  );
