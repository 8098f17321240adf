// Formats numbers, sizes and times for display.

const SIGNIFICANT = new Intl.NumberFormat("en-US", {maximumSignificantDigits: 3});
const WHOLE = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** @type {(value: number) => string} */
export function number(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(2);
  return (size >= 100 ? WHOLE : SIGNIFICANT).format(value);
}

/** @type {(count: number) => string} */
export function bytes(count) {
  const unit = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, count)) / 10));
  return `${number(count / 1024 ** unit)} ${BYTE_UNITS[unit]}`;
}

/** @type {(ms: number) => string} */
export function duration(ms) {
  if (ms < 1) return `${number(ms * 1000)} µs`;
  if (ms < 1000) return `${number(ms)} ms`;
  return ms < 120_000 ? `${number(ms / 1000)} s` : `${number(ms / 60_000)} min`;
}

/** @type {(instant: string) => string} */
export function time(instant) {
  const date = new Date(instant);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}

/** @type {(extents: number[]) => string} */
export const shape = (extents) => (extents.length ? extents.map(number).join(" × ") : "scalar");

/** @type {(extents: number[]) => number} */
export const product = (extents) => extents.reduce((all, extent) => all * extent, 1);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
