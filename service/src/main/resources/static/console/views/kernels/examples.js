// The example kernels, and what the form holds for each. Their sources are those of examples/kernels in the repository.

/** @import {Texts} from "../../calls/fields.js" */

/**
 * @typedef {object} Example
 * @property {Texts} launch
 * @property {Record<string, Texts>} [arguments] by the parameters' names
 * @property {string} [sizes] the blocks of a sweep
 * @property {string} [op] the built-in op that gives the same result
 */

const ELEMENTS = "4194304";
const SIDE = "1024";

const vector = {shape: ELEMENTS};
const matrix = {shape: `${SIDE}, ${SIDE}`};

/** @type {Example} */
const product = {
  launch: {threads: matrix.shape, block: "16, 16", repeats: "10"},
  arguments: {a: matrix, b: matrix, c: matrix, m: {number: SIDE}, n: {number: SIDE}, k: {number: SIDE}},
  sizes: "4x4, 8x8, 16x16, 32x32",
  op: "matmul",
};

/** @type {Record<string, Example>} */
export const EXAMPLES = {
  hello: {launch: {grid: "2", block: "4"}},
  vector_add: {
    launch: {threads: ELEMENTS, block: "256", repeats: "10"},
    arguments: {a: vector, b: vector, c: vector, n: {number: ELEMENTS}},
    op: "add",
  },
  int_product: product,
  naive_product: product,
  tiled_product: {...product, launch: {...product.launch, entry: "tiled_product<{x}>"}},
  racy_sum: {
    // The sanitizer is slow, so the vector is short.
    launch: {threads: "4096", block: "256", check: "racecheck"},
    arguments: {x: {shape: "4096"}, total: {shape: "1"}, n: {number: "4096"}},
    sizes: "256",
    op: "sum",
  },
};
