// Lets the arrow keys move between the cells of a figure.

/**
 * The attributes that make an element such a figure.
 *
 * @param {{at?: number}} cursor holds the cell, once there is one
 * @param {number} cells
 * @param {number} columns how many cells the up and down keys move by
 * @returns {Attributes}
 */
export const cellCursor = (cursor, cells, columns) => ({
  role: "application",
  tabIndex: 0,
  onFocus: () => (cursor.at ??= 0),
  onKeyDown(event) {
    const at = Math.min(cursor.at ?? 0, cells - 1);
    const targets = {ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - columns, ArrowDown: at + columns};
    const target = {...targets, Home: 0, End: cells - 1}[/** @type {keyof targets} */ (event.key)];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    if (target >= 0 && target < cells) cursor.at = target;
  },
});
