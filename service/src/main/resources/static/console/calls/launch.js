// Shows what a reply says of a user's own kernel, in any view.

import {h} from "../core/dom.js";
import {bytes, dotted, duration, number, shape} from "../core/format.js";
import {linkTo} from "../core/route.js";
import {muted, notice, row, transcript} from "../widgets/layout.js";

/** The op that runs a user's kernel. A form of one-line fields can't hold its source. */
export const LAUNCH = "launch";

export const launchNotice = () =>
  notice(
    "launch runs your own CUDA kernel, which needs an editor. ",
    h("a", {href: linkTo("kernels")}, "Write and run it under Kernels"),
    ".",
  );

/** @type {(share: number) => string} */
export const percent = (share) => `${number(share * 100)}%`;

/** @type {(kernel: KernelRun) => VNode} */
export function launchReport(kernel) {
  const {entry, grid, block, ms, minMs, maxMs, registers = 0, sharedBytes = 0, spillBytes = 0, occupancy} = kernel;
  const spread = minMs !== undefined && maxMs !== undefined && `median; ${duration(minMs)} to ${duration(maxMs)}`;
  return h(
    "div",
    {class: "stack tight"},
    row(
      h("h3", {class: "wrap"}, h("code", {}, entry)),
      muted(dotted(grid && `grid ${shape(grid)}`, block && `block ${shape(block)}`)),
    ),
    h(
      "div",
      {class: "tiles"},
      ms !== undefined && tile("Time", duration(ms), spread || "one launch"),
      tile("Registers", number(registers), "a thread"),
      tile("Shared memory", bytes(sharedBytes), "a block"),
      tile("Spills", bytes(spillBytes), "a thread, with its stack"),
      occupancy !== undefined && tile("Occupancy", percent(occupancy), "of an SM's warps"),
    ),
    transcript("Printed", kernel.printed),
    transcript("Compiler's log", kernel.log),
    transcript("PTX", kernel.ptx, false),
  );
}

/** @type {(label: string, value: string, note: string) => VNode} */
const tile = (label, value, note) => h("div", {}, h("small", {}, label), h("strong", {}, value), h("small", {}, note));
