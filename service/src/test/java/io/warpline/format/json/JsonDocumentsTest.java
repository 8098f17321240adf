package io.warpline.format.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.Saturation;
import java.lang.foreign.Arena;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDocumentsTest {
    private static final HostAllocator MEMORY = bytes -> Arena.ofAuto().allocate(bytes, 16);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[0, -0, 1e5, 16777217]",
                "0.1",
                "true",
                "[true, false]",
                "[]",
                "[[], []]",
                "[[1, 2.5], [NaN, \"-Infinity\"]]",
                "9007199254740993",
                "9007199254740993.0",
                "9007199254740993.5",
                "18446744073709551615",
                "18446744073709551616",
                "-9223372036854775808",
                "-9223372036854775809",
                "1e300",
                "1e400",
                "1e-400",
                "-1e-400",
                "4.9e-324",
                "1.00000000000000000001",
                "0.99999999999999999999",
                "2049.0000000000000001"
            })
    void bareValuesComeBackTheSame(String json) {
        assertRoundTrip(json);
    }

    @Test
    void numbersAtAndBesideTiesRoundTheSameWay() {
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            DType type = List.of(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32).get(i % 3);
            long bits = random.nextLong(1L << (8 * type.bytes()));
            double middle = (Floats.decode(type, bits) + Floats.decode(type, bits + 1)) / 2;
            if (Double.isFinite(middle)) {
                BigDecimal tie = new BigDecimal(middle);
                for (BigDecimal nudge : List.of(BigDecimal.ZERO, tie.movePointLeft(30), BigDecimal.ONE)) {
                    assertRoundTrip(tie.add(nudge).toString());
                    assertRoundTrip(tie.subtract(nudge).toString());
                }
            }
        }
    }

    private static void assertRoundTrip(String json) {
        BareValues sent = (BareValues) Json.read(json, MEMORY).operand();
        BareValues kept = (BareValues) JsonDocuments.read(
                        JsonDocuments.write(out -> JsonDocuments.writeBare(sent, out), MEMORY), MEMORY)
                .operand();
        assertThat(List.of(kept.shape(), kept.isBool(), kept.isWhole(), kept.isSpelledAsIntegers()))
                .as(json)
                .isEqualTo(List.of(sent.shape(), sent.isBool(), sent.isWhole(), sent.isSpelledAsIntegers()));
        for (DType type : DType.REAL) {
            assertThat(kept.digitsRoundedBy(type)).as(json).isEqualTo(sent.digitsRoundedBy(type));
            if (!type.isFloat()) {
                assertThat(kept.fits(type)).as(json).isEqualTo(sent.fits(type));
            }
            for (long i = 0;
                    (type.isFloat() || sent.fits(type)) && i < sent.shape().size();
                    i++) {
                assertThat(kept.get(i, type, Saturation.BOTH)).as(json).isEqualTo(sent.get(i, type, Saturation.BOTH));
            }
        }
    }
}
