// Calls the service, with the key if there is one. Whatever goes wrong is thrown as a Refusal.

import {currentKey, keyWasRefused} from "./key.js";
import {urlOf} from "./root.js";

/** @typedef {{method?: string, body?: string, headers?: Record<string, string>, signal?: AbortSignal}} Call */

const UNREACHABLE = {title: "No answer", detail: "The service can't be reached. It may be stopped, or restarting."};

export class Refusal extends Error {
  /** @param {ProblemDocument} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/** @type {(path: string, query: Record<string, string | number | undefined>) => string} */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @type {(path: string, call?: Call) => Promise<any>} */
export async function json(path, call) {
  const text = await (await send(path, call)).text().catch(brokeOff(call?.signal));
  return text ? JSON.parse(text, keepLongIntegers) : null;
}

/** @type {(path: string, call?: Call) => Promise<any>} */
export const jsonIfFound = (path, call) =>
  json(path, call).catch((error) => {
    if (!(error instanceof Refusal) || error.problem.status !== 404) throw error;
  });

/** @type {(path: string, fileName: string) => Promise<void>} */
export async function download(path, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(path)).blob().catch(brokeOff()));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * Puts a file, through XMLHttpRequest because fetch reports no progress.
 *
 * @param {string} path
 * @param {File} file
 * @param {Record<string, string>} conditions
 * @param {(sentBytes: number) => void} progressed
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function upload(path, file, conditions, progressed, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", urlOf(path));
    // The service knows a file by its first bytes, which is surer than the browser's guess from its name.
    const headers = {"Content-Type": "application/octet-stream", ...conditions, ...ownHeaders("PUT")};
    Object.entries(headers).forEach(([name, value]) => request.setRequestHeader(name, value));
    request.upload.onprogress = (event) => progressed(event.loaded);
    request.onerror = () => reject(new Refusal(UNREACHABLE));
    request.onabort = () => reject(signal.reason);
    request.onload = () =>
      request.status < 300
        ? resolve()
        : reject(refusal(request.status, request.getResponseHeader("Content-Type"), request.responseText));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/** @type {(path: string, call?: Call) => Promise<Response>} */
async function send(path, call = {}) {
  const headers = {...call.headers, ...ownHeaders(call.method)};
  const response = await fetch(urlOf(path), {...call, headers}).catch(brokeOff(call.signal));
  if (!response.ok) throw refusal(response.status, response.headers.get("Content-Type"), await response.text());
  return response;
}

/** @type {(signal?: AbortSignal) => () => never} */
const brokeOff = (signal) => () => {
  throw signal?.aborted ? signal.reason : new Refusal(UNREACHABLE);
};

/**
 * A write carries an idempotency key, since a browser or a proxy may send it again when a connection is lost.
 *
 * @type {(method?: string) => Record<string, string>}
 */
const ownHeaders = (method = "GET") => ({
  ...(currentKey() && {Authorization: `Bearer ${currentKey()}`}),
  // A page that comes over plain HTTP has no randomUUID.
  ...(method !== "GET" && {"Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-")}),
});

/** @type {(status: number, type: string | null, body: string) => Refusal} */
function refusal(status, type, body) {
  if (status === 401) keyWasRefused();
  return new Refusal(
    type?.startsWith("application/problem+json")
      ? JSON.parse(body)
      : {status, title: "Unexpected answer", detail: `The service, or a proxy before it, answered ${status}.`},
  );
}

/** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
function keepLongIntegers(_key, value, context) {
  const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return rounded && /^-?\d+$/.test(context?.source ?? "") ? context?.source : value;
}
