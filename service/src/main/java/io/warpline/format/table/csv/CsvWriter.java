package io.warpline.format.table.csv;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.LongStream;

/** Writes a tensor of rank 2 or less as CSV that a spreadsheet opens, and that {@link CsvTable} reads back unchanged. */
public final class CsvWriter {
    /** Excel reads UTF-8 only after this. */
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private CsvWriter() {}

    /** A vector is written as one column. The header is left out if there are no names. It leaves {@code out} open. */
    public static void write(HostTensor tensor, List<String> names, OutputStream out) throws IOException {
        long rows = tensor.shape().rank() == 0 ? 1 : tensor.shape().extent(0);
        long columns = tensor.shape().rank() == 2 ? tensor.shape().extent(1) : 1;
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        if (!names.isEmpty()) {
            writeHeader(names, text);
        }
        long signed = names.isEmpty() && tensor.shape().size() > 0 && needsSign(tensor, columns) ? columns - 1 : -1;
        for (long index = 0; index < rows * columns; index++) {
            if (index == signed) {
                text.write('+');
            }
            text.write(spelled(tensor.dtype(), tensor.dtype().load(tensor.data(), index)));
            text.write((index + 1) % columns == 0 ? '\n' : ',');
        }
        text.flush();
    }

    /** Every name is in quotes, which marks it as text even if it is a year. */
    private static void writeHeader(List<String> names, Writer text) throws IOException {
        if (!names.stream().allMatch(US_ASCII.newEncoder()::canEncode)) {
            text.write(BYTE_ORDER_MARK);
        }
        de.siegmar.fastcsv.writer.CsvWriter.builder()
                .quoteStrategy(QuoteStrategies.ALWAYS)
                .lineDelimiter(LineDelimiter.LF)
                .build(text)
                .writeRecord(names.stream().map(NameEscapes::escaped).toList())
                .flush();
    }

    /**
     * A first row of {@code 0,1,2} would be read as pandas' header, and one of {@code 1,234} could be one number. A plus sign
     * on the last cell rules both out, and every reader takes it.
     */
    private static boolean needsSign(HostTensor tensor, long columns) {
        DType dtype = tensor.dtype();
        return dtype.isInteger()
                && (LongStream.range(0, columns).allMatch(i -> tensor.get(i).bits() == i)
                        || (columns == 2
                                && SeparatorChoice.looksLikeOneNumber(
                                        spelled(dtype, tensor.get(0).bits()) + ","
                                                + spelled(dtype, tensor.get(1).bits()))));
    }

    /** A float has the fewest digits that give its bits back, as in JSON. */
    private static String spelled(DType dtype, long bits) {
        return switch (dtype) {
            case COMPLEX64, COMPLEX128 -> throw DType.unexpectedComplex();
            case BOOL -> bits == 0 ? "FALSE" : "TRUE";
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32 -> Long.toString(bits);
            case UINT64 -> Long.toUnsignedString(bits);
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> {
                double value = Floats.decode(dtype, bits);
                if (Double.isInfinite(value)) {
                    yield value < 0 ? "-Inf" : "Inf";
                }
                yield dtype == DType.FLOAT32 && Floats.hasSafeShortestDigits((float) value)
                        ? Float.toString((float) value)
                        : Double.toString(value);
            }
        };
    }
}
