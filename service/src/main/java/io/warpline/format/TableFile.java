package io.warpline.format;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.Column;
import io.warpline.format.table.Table;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableValue;
import io.warpline.format.table.arrow.ArrowFile;
import io.warpline.format.table.csv.CsvTable;
import io.warpline.format.table.csv.CsvText;
import io.warpline.format.table.parquet.ParquetFile;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.List;

/**
 * A table whose bytes have arrived and have not been parsed. That waits for its options, which may be in a later part of
 * the request.
 *
 * @param charset that of a text table with no byte-order mark
 */
public record TableFile(Format format, MemorySegment bytes, Charset charset, BodyBudget budget) implements Value {
    @Override
    public String description() {
        return "a table";
    }

    /** Refuses a text table that is all on one line, as {@code curl -d} leaves a file. */
    void requireLineEnd() {
        if (format == Format.CSV
                && new CsvText(bytes, charset).start().chars().noneMatch(c -> c == '\n' || c == '\r')) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the body is not JSON, and as a table it has no line end, which curl -d drops; send a file with"
                            + " --data-binary @FILE, or one row with Content-Type: text/csv.");
        }
    }

    /** The table's columns, which a text table shows in its first lines. */
    public List<Column> columns(TableOptions options) {
        return open(options).columns();
    }

    /** Reads the table, and gives back the memory of its bytes. Call it once. */
    public TableValue read(TableOptions options) {
        TableValue table = open(options).read();
        budget.allocator().release(bytes);
        return table;
    }

    private Table open(TableOptions options) {
        if (format == Format.CSV) {
            return new CsvTable(new CsvText(bytes, charset), options, budget);
        }
        return format == Format.PARQUET
                ? ParquetFile.open(bytes, options, budget)
                : ArrowFile.open(bytes, options, budget);
    }
}
