package io.warpline.format.table;

import io.warpline.format.value.Value;
import io.warpline.tensor.Operand;
import java.util.List;

/** A table that has been read: a {@code [rows, columns]} matrix, and its columns' names if it has any. */
public record TableValue(Operand operand, List<String> columnNames) implements Value {
    @Override
    public String description() {
        return "a table";
    }
}
