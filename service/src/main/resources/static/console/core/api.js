// Calls the service, with the key if there is one. Whatever goes wrong is thrown as a Refusal.

import {urlOf} from "./root.js";
import {currentKey} from "./session.js";

/**
 * @typedef {object} Request
 * @property {string} [method]
 * @property {string | Blob} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 */

/**
 * @typedef {object} Upload
 * @property {Record<string, string>} query
 * @property {File | FormData} body
 * @property {Record<string, string>} [headers]
 */

/** The service knows a file by its first bytes, which is surer than the browser's guess from its name. */
export const ANY_FILE = {"Content-Type": "application/octet-stream"};

let answeredAt = 0;

/** @type {(time: number) => boolean} */
export const hasAnsweredSince = (time) => answeredAt > time;

export class Refusal extends Error {
  /** @param {ProblemDocument} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * An error that is no refusal is the console's own fault, so it is logged too.
 *
 * @type {(error: unknown) => ProblemDocument}
 */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  reportError(error);
  return {title: "The console failed", detail: String(error)};
}

/** @type {(path: string, query: Record<string, string | number | undefined>) => string} */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : path;
}

/** @type {(path: string, request?: Request) => Promise<any>} */
export const json = async (path, request) => parse(await text(path, request));

/** @type {(path: string, request?: Request) => Promise<string>} */
export const text = async (path, request) => (await send(path, request)).text().catch(unanswered);

/** @type {(path: string, fileName: string) => Promise<void>} */
export async function download(path, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(path)).blob().catch(unanswered));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * A browser won't read a folder, or a file that has changed since it was chosen. A call that sends one fails just as
 * if the service were away, so this is checked first.
 *
 * @type {(file: File) => Promise<unknown>}
 */
export const requireReadable = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      const detail = `${file.name} has been changed or moved since you chose it, or is a folder. Choose the file again.`;
      throw new Refusal({title: "Nothing was sent", detail});
    });

/**
 * Puts a file, through XMLHttpRequest because fetch reports no progress.
 *
 * @param {string} path
 * @param {Upload} content
 * @param {Record<string, string>} conditions
 * @param {(sentShare: number) => void} progressed
 * @param {AbortSignal} signal
 */
export async function upload(path, {query, body, headers: ofBody}, conditions, progressed, signal) {
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open("PUT", urlOf(withQuery(path, query)));
  const headers = {...ofBody, ...conditions, ...ownHeaders("PUT")};
  Object.entries(headers).forEach(([name, value]) => request.setRequestHeader(name, value));
  request.upload.onprogress = (event) => progressed(event.loaded / event.total);
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = request.onabort = reject;
    request.send(body);
  }).catch(unanswered);
  if (request.status >= 300) refuse(request.status, request.getResponseHeader("Content-Type"), request.responseText);
  return parse(request.responseText);
}

/** @type {(path: string, request?: Request) => Promise<Response>} */
async function send(path, request = {}) {
  const headers = {...ownHeaders(request.method), ...request.headers};
  const response = await fetch(urlOf(path), {...request, headers, cache: "no-store"}).catch(unanswered);
  if (!response.ok) {
    refuse(response.status, response.headers.get("Content-Type"), await response.text().catch(unanswered));
  }
  answeredAt = Date.now();
  return response;
}

/** @type {(key: string | null) => Record<string, string>} */
export const bearer = (key) => (key ? {Authorization: `Bearer ${key}`} : {});

/**
 * A write carries an idempotency key, since a browser or a proxy may send it again when a connection is lost.
 *
 * @type {(method?: string) => Record<string, string>}
 */
const ownHeaders = (method = "GET") => ({
  ...bearer(currentKey()),
  // A page that comes over plain HTTP has no randomUUID.
  ...(method !== "GET" && {"Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-")}),
});

/** @returns {never} */
function unanswered() {
  const detail = "The service can't be reached. It may be stopped, or restarting.";
  throw new Refusal({title: "No answer", detail, outageAt: Date.now()});
}

/** @type {(status: number, type: string | null, body: string) => never} */
function refuse(status, type, body) {
  const fromTheService = type?.startsWith("application/problem+json");
  /** @type {ProblemDocument} */
  const problem = fromTheService
    ? JSON.parse(body)
    : {status, title: "Unexpected answer", detail: `The service, or a proxy before it, answered ${status}.`};
  const isOutage = fromTheService ? problem.code === "shutting_down" : status >= 502;
  throw new Refusal(isOutage ? {...problem, outageAt: Date.now()} : problem);
}

/** @type {(body: string) => any} */
const parse = (body) => (body ? JSON.parse(body, keepLongIntegers) : null);

/** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
function keepLongIntegers(_key, value, context) {
  const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return rounded && /^-?\d+$/.test(context?.source ?? "") ? context?.source : value;
}
