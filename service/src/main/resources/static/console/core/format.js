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
  if (ms < 120_000) return `${number(ms / 1000)} s`;
  return ms < 7_200_000 ? `${number(ms / 60_000)} min` : `${number(ms / 3_600_000)} h`;
}

/** @type {(instant: string | number) => string} */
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

/**
 * The ends of a range, with enough digits to tell them apart.
 *
 * @type {(low: number, high: number) => [string, string]}
 */
export function range(low, high) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const sharedDigits = Math.floor(Math.log10(size / (high - low)));
  if (!(sharedDigits > 0)) return [number(low), number(high)];
  const format = new Intl.NumberFormat("en-US", {
    maximumSignificantDigits: Math.min(17, sharedDigits + 3),
    notation: size < 1e-4 || size >= 1e18 ? "scientific" : "standard",
  });
  return [format.format(low), format.format(high)];
}

/** @type {(...facts: unknown[]) => string} */
export const dotted = (...facts) => facts.filter(Boolean).join(" · ");
