package io.warpline.format.table;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.bits;
import static io.warpline.format.CodecFixture.typed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Decoder;
import io.warpline.format.io.Limits;
import io.warpline.format.table.csv.CsvWriter;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class CsvWritingTest {
    private static String write(HostTensor tensor, String... names) throws IOException {
        var out = new ByteArrayOutputStream();
        CsvWriter.write(tensor, List.of(names), out);
        return out.toString(UTF_8);
    }

    private static TableValue read(String text) {
        return TableFixture.read(
                new Decoder(Limits.DEFAULT, MEMORY), text.getBytes(UTF_8), "", Map.of("Content-Type", "text/csv"));
    }

    @Provide
    Arbitrary<DType> realTypes() {
        return Arbitraries.of(DType.REAL);
    }

    /** Small and short numbers are the ones that could be taken for a header, or for one number with a comma. */
    @Property(seed = "18", tries = 3000)
    void everyTensorReadsBackBitForBit(@ForAll("realTypes") DType dtype, @ForAll long seed) throws IOException {
        Random random = new Random(seed);
        var type = new TensorType(dtype, Shape.of(1 + random.nextInt(3), 1 + random.nextInt(3)));
        HostTensor tensor = HostTensor.allocate(type, MEMORY);
        int bound = List.of(0, 3, 1000).get(random.nextInt(3));
        for (long i = 0; i < type.shape().size(); i++) {
            double small = random.nextInt(Math.max(bound, 1)) / (dtype.isFloat() ? 8.0 : 1);
            Scalar value = bound == 0 ? new Scalar(dtype, random.nextLong()) : Scalar.of(dtype, small);
            long bits = Double.isNaN(value.asDouble()) ? Floats.encode(dtype, Double.NaN) : value.bits();
            dtype.store(tensor.data(), i, dtype == DType.BOOL ? bits & 1 : bits);
        }
        String text = write(tensor);
        HostTensor again = TableFixture.tensor(read(text), dtype);
        assertThat(again.type()).as(text).isEqualTo(type);
        assertThat(bits(again)).as(text).isEqualTo(bits(tensor));
    }

    @Test
    void namesStayText() throws IOException {
        String[] names = {"=1+1", "@x", "-a", "'+b", "2024", "a,\"b\"\nc", "'quoted", "größe"};
        String text = write(typed("int8", "[[0, 1, 2, 3, 4, 5, 6, 7]]"), names);

        assertThat(text).startsWith("\uFEFF\"'=1+1\",\"'@x\",\"'-a\",\"''+b\",\"2024\",");
        assertThat(read(text).columnNames()).containsExactly(names);
        assertThat(read(write(typed("int8", "[[1, 2]]"), "2023", "2024")).columnNames())
                .containsExactly("2023", "2024");
    }

    @Test
    void noPartOfANameIsAFormulaWhereASpreadsheetSplitsAtOtherPlaces() throws IOException {
        assertThat(write(typed("int8", "[[5, 6]]"), "a;=1", "b\n @c\t-d")).startsWith("\"a;'=1\",\"b\n' @c\t'-d\"\n");
    }

    @Test
    void awkwardNamesReadBack() throws IOException {
        List<String> names = List.of(
                "",
                "'",
                "Unnamed: 0",
                "NA",
                "inf",
                "TRUE",
                "7",
                "1,5",
                "1.5",
                "$5",
                "$1,200",
                "(0,5)",
                "#id",
                "a;=b",
                "a b",
                "x;y;z",
                "[m]");
        for (String first : names) {
            assertReadsBack("[[5], [6]]", first);
            for (String second : names) {
                assertReadsBack("[[5, 6], [7, 8]]", first, second);
            }
        }
    }

    private static void assertReadsBack(String values, String... names) throws IOException {
        HostTensor tensor = typed("int8", values);
        String text = write(tensor, names);
        assertThat(read(text).columnNames()).as(text).containsExactly(names);
        assertThat(bits(TableFixture.tensor(read(text), DType.INT8))).as(text).isEqualTo(bits(tensor));
    }

    @Test
    void aVectorIsAColumnAndAScalarOneCell() throws IOException {
        assertThat(write(typed("float32", "[0.1, \"NaN\", \"-Infinity\", -0.0]")))
                .isEqualTo("0.1\nNaN\n-Inf\n-0.0\n");
        assertThat(write(typed("bool", "true"))).isEqualTo("TRUE\n");
    }
}
