// Lets the arrow keys move between the cells of a figure.

/**
 * @param {HTMLElement} figure
 * @param {number} cells
 * @param {number} columns how many cells the up and down keys move by
 * @param {(cell: number) => void} moved
 * @returns {(cell: number) => void} moves the cursor, for the pointer
 */
export function cellCursor(figure, cells, columns, moved) {
  let at = 0;
  /** @param {number} cell */
  function moveTo(cell) {
    if (cell >= 0 && cell < cells) moved((at = cell));
  }
  figure.tabIndex = 0;
  figure.addEventListener("focus", () => moveTo(at));
  figure.addEventListener("keydown", (event) => {
    const steps = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -at, End: cells - 1 - at};
    if (event.key in steps && !event.altKey) {
      event.preventDefault();
      moveTo(at + steps[/** @type {keyof steps} */ (event.key)]);
    }
  });
  return moveTo;
}
