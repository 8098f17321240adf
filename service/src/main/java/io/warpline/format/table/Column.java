package io.warpline.format.table;

/**
 * One column of a table, as a client that has to pick among them sees it.
 *
 * @param name in a table with no header, its position from 0
 * @param holds what its cells are, in words: "float32", "text"
 * @param numeric whether it can be part of a tensor
 */
public record Column(String name, String holds, boolean numeric) {}
