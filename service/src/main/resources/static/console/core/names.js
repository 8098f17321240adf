// Checks the names of stored tensors, and looks tensors up by them.

import {json, Refusal, withQuery} from "./api.js";
import {dotted, shape, time} from "./format.js";
import {live} from "./live.js";

const MAX_LENGTH = 128;
const SUGGESTIONS = 12;
const SUGGEST_EVERY_MS = 5000;

/**
 * Says why a text that is not empty can't be a name.
 *
 * @type {(text: string) => string | undefined}
 */
export function faultOfName(text) {
  const stray = text.match(/[^\w.-]/u)?.[0];
  if (stray) return `A name can't hold ${stray.trim() ? `“${stray}”` : "a space"}. Use A to Z, digits, and _ . -`;
  if (/^[.-]/.test(text)) return "A name starts with a letter, a digit or _.";
  if (text === "NaN" || text === "Infinity") return `${text} is a number, so it can't be a name.`;
  return text.length > MAX_LENGTH ? `A name has ${MAX_LENGTH} characters at most.` : undefined;
}

/** @type {(text: string) => boolean} */
export const isName = (text) => text !== "" && !faultOfName(text);

/**
 * A name for a file's tensor, or nothing if the file's name has letters that no name can hold.
 *
 * @type {(fileName: string) => string}
 */
export function nameFor(fileName) {
  const stem = fileName
    .replace(/\.[^.]*$/, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "");
  if (/(?![a-z])\p{L}/iu.test(stem)) return "";
  return stem
    .replace(/^[^\w]+|[^\w]+$/g, "")
    .replace(/[^\w.-]+/g, "_")
    .slice(0, MAX_LENGTH);
}

/** @type {(name: string) => string} */
export const tensorPath = (name) => `v1/tensors/${name}`;

/**
 * The tensors whose names begin with a text, for as long as they are drawn. One of exactly that name comes first.
 *
 * @type {(prefix: string) => import("./live.js").Resource<{tensors: TensorInfo[]}>}
 */
export const tensorsFrom = (prefix) =>
  live(withQuery("v1/tensors", {prefix, durable: prefix ? "" : "true", limit: SUGGESTIONS}), {
    everyMs: SUGGEST_EVERY_MS,
  });

/** @type {(name: string, signal: AbortSignal) => Promise<TensorInfo | undefined>} */
export async function findTensor(name, signal) {
  const [first] = (await json(withQuery("v1/tensors", {prefix: name, limit: 1}), {signal})).tensors;
  return first?.name === name ? first : undefined;
}

/** @type {(tensor: TensorInfo) => string} */
export const describeTensor = (tensor) =>
  `${tensor.name} (${dotted(tensor.dtype, shape(tensor.shape), `written ${time(tensor.updatedAt)}`)})`;

/**
 * Rewords a failed condition, which the service explains in terms of HTTP headers.
 *
 * @type {(names: string) => (error: unknown) => never}
 */
export const explainRace = (names) => (error) => {
  if (!(error instanceof Refusal) || error.problem.status !== 412) throw error;
  const detail = `Something else has just written or deleted ${names}. Look at it, and try again.`;
  throw new Refusal({title: "Nothing was changed", detail});
};
