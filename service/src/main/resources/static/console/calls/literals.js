// Turns what is typed in a field into JSON, or says what is wrong with it. Numbers go as they were typed, so that no
// digit is rounded on the way. A text that could be read in two ways is refused.

import {faultOfName} from "../core/names.js";

/** @typedef {{json: string, fault?: undefined} | {json?: undefined, fault: string}} Literal */

/** A number as the service reads it, which is more than JSON allows: +2, .5, 5. and NaN. */
const NUMBER = String.raw`[+-]?(?:NaN|Infinity|(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)`;
const SCALAR = new RegExp(`^(?:${NUMBER}|true|false)$`);
const STRING = String.raw`"(?:\\.|[^"\\])*"`;
const WITH_THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const WITH_DECIMAL_COMMA = /^[+-]?\d+,\d+$/;

/** @type {(text: string) => boolean} */
export const isScalar = (text) => SCALAR.test(text);

/** @type {(text: string) => Literal} */
export const readText = (text) => ({json: JSON.stringify(text)});

/** @type {(text: string) => Literal} */
export function readName(text) {
  const fault = faultOfName(text);
  return fault ? {fault} : readText(text);
}

/** @type {(text: string) => Literal} */
export function readJson(text) {
  const standard = text.replace(new RegExp(`${STRING}|${NUMBER}`, "g"), (token) => (token[0] === '"' ? token : "0"));
  try {
    JSON.parse(standard);
    return {json: text};
  } catch {
    return {fault: unbalanced(text) ?? 'This is not JSON. Write lists as [[1, 2], [3, 4]], and names as "x".'};
  }
}

/** @type {(text: string) => string | undefined} */
function unbalanced(text) {
  const bare = text.replace(new RegExp(STRING, "g"), "");
  if (bare.includes('"')) return 'A " is missing.';
  for (const [open, close] of ["[]", "{}"]) {
    const surplus = bare.split(open).length - bare.split(close).length;
    if (surplus) return `A ${surplus > 0 ? close : open} is missing.`;
  }
}

/**
 * One number, or several with commas between them.
 *
 * @type {(text: string) => Literal}
 */
export function readNumbers(text) {
  if (text.startsWith("[")) return readJson(text);
  if (isScalar(text)) return {json: text};
  if (WITH_DECIMAL_COMMA.test(text) || WITH_THOUSANDS.test(text)) {
    return {fault: "Write a number with no comma, as 0.5 or 1024, and a list in brackets, as [0, 5]."};
  }
  const isList = text.split(",").every((item) => isScalar(item.trim()));
  return isList ? {json: `[${text}]`} : {fault: "Write a number, as 0.5, or a list, as [0, 5]."};
}

/**
 * One whole number, or several, as in 3, 2 or 3 x 2.
 *
 * @type {(text: string) => Literal}
 */
export function readIntegers(text) {
  if (text.startsWith("[")) return readJson(text);
  const words = text.split(/\s*[x×]\s*|\s*,\s+|\s+,?/);
  // No number of a list starts with a 0, so 1,024 is one number. But 8,192 may be two.
  const unclear = words.find((word) => WITH_THOUSANDS.test(word) && !word.includes(",0"));
  if (unclear) {
    const [one, many] = [unclear.replaceAll(",", ""), unclear.replaceAll(",", ", ")];
    return {fault: `${unclear} may be one number or several. Write ${one}, or ${many} with spaces.`};
  }
  const items = words.flatMap((word) => (WITH_THOUSANDS.test(word) ? word.replaceAll(",", "") : word.split(",")));
  if (!items.every((item) => /^-?(0|[1-9]\d*)$/.test(item))) return {fault: "Write whole numbers, as 1024 or 3, 2."};
  return {json: items.length > 1 ? `[${items.join(", ")}]` : items[0]};
}

/** @type {(text: string) => Literal} */
export function readOperand(text) {
  if (/^[[{"]/.test(text)) return readJson(text);
  return isScalar(text) || text.includes(",") ? readNumbers(text) : readName(text);
}

/**
 * A list of operands, whose brackets may be left out, as in x, y.
 *
 * @type {(text: string) => Literal}
 */
export function readOperands(text) {
  if (/[[{"]/.test(text)) return readJson(text);
  const items = text.split(",").map((item) => readOperand(item.trim()));
  return items.find(({fault}) => fault) ?? {json: `[${items.map(({json}) => json).join(", ")}]`};
}

/** @type {(members: Member[]) => string} */
export const objectOf = (members) =>
  `{${members.map(([name, json]) => `${JSON.stringify(name)}: ${json}`).join(", ")}}`;

/**
 * The text of a field that holds this value.
 *
 * @type {(value: unknown) => string}
 */
export function textOf(value) {
  if (value === undefined || typeof value === "string") return value ?? "";
  return JSON.stringify(value).replace(new RegExp(`${STRING}|[,:]`, "g"), (token) => token.padEnd(2));
}
