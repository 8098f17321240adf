package io.warpline.format.json;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static io.warpline.format.CodecFixture.bits;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.single;
import static io.warpline.format.CodecFixture.tensor;
import static io.warpline.format.CodecFixture.typed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Decoder;
import io.warpline.format.io.Limits;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.Floats;
import io.warpline.tensor.Operand;
import io.warpline.tensor.Shape;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonReadingTest {
    private static Value json(String text) {
        return single(decode(text.replace('\'', '"').getBytes(UTF_8)));
    }

    private static BareValues bare(String text) {
        return (BareValues) json(text).operand();
    }

    @Test
    void integersOf64BitsAreExact() {
        assertThat(bits(typed("int64", "[9007199254740993, -9223372036854775808, 9223372036854775807]")))
                .containsExactly((1L << 53) + 1, Long.MIN_VALUE, Long.MAX_VALUE);
        assertThat(bits(typed("uint64", "[18446744073709551615, 9007199254740993.0, 1.8e19]")))
                .containsExactly(-1, (1L << 53) + 1, Long.parseUnsignedLong("18000000000000000000"));
    }

    @Test
    void float32KeepsItsBits() {
        assertThat(bits(typed("float32", "[0.1, 8388607.5, 1e-45, 3.4028235e38, -0.0, -0, 7.038531e-26]")))
                .containsExactly(0x3DCCCCCDL, 0x4AFFFFFFL, 1, 0x7F7FFFFFL, 0x80000000L, 0x80000000L, 0x15AE43FDL);
    }

    @Property(seed = "1")
    void numbersNextToATieRoundOnce(@ForAll @IntRange(min = 0, max = 0x7F7FFFFE) int pattern) {
        for (DType type : List.of(DType.FLOAT32, DType.BFLOAT16, DType.FLOAT16)) {
            long low = type == DType.FLOAT32 ? pattern : pattern % (type == DType.FLOAT16 ? 0x7BFF : 0x7F7F);
            var tie = new BigDecimal((Floats.decode(type, low) + Floats.decode(type, low + 1)) / 2);
            var nudge = tie.movePointLeft(30);
            String data = "[%s, %s, %s]".formatted(tie.subtract(nudge), tie, tie.add(nudge));
            assertThat(bits(typed(type.toString(), data))).containsExactly(low, low + low % 2, low + 1);
        }
    }

    @Property(seed = "2")
    void longIntegersRoundOnceToFloats(@ForAll long any, @ForAll @IntRange(min = -1, max = 1) int nudge) {
        long value = (any & -(1L << 38)) + nudge;
        assertThat((int) bits(typed("float32", "" + value))[0]).isEqualTo(Float.floatToIntBits((float) value));
        assertThat(bits(typed("float64", "" + value))).containsExactly(Double.doubleToLongBits((double) value));
    }

    @ParameterizedTest
    @CsvSource({
        "1e3,true",
        "2.0,true",
        "-0.0,true",
        "1E+30,true",
        "+5,true",
        "5.,true",
        "0e99999999999,true",
        "120e-1,true",
        ".5,false",
        "1e-400,false",
        "1.00000000000000000001,false",
        "9007199254740993.5,false",
        "NaN,false"
    })
    void wholenessDoesNotDependOnSpelling(String number, boolean whole) {
        assertThat(bare("[" + number + "]").isWhole()).isEqualTo(whole);
    }

    @Test
    void integerTypesTakeOnlyWhatTheyHold() {
        assertThat(bare("[0, 255, -0.0]").fits(DType.UINT8)).isTrue();
        assertThat(bare("[0, 256]").fits(DType.UINT8)).isFalse();
        assertThat(bare("[-1]").fits(DType.UINT64)).isFalse();
        assertThat(bare("[9223372036854775808]").fits(DType.INT64)).isFalse();
        assertRefused(Code.INVALID_DATA, "128 does not fit int8", () -> typed("int8", "[1, 128]"));
        assertRefused(Code.INVALID_DATA, "2.5 is not a whole number", () -> typed("int32", "[2.5]"));
        assertRefused(Code.INVALID_DATA, "2 does not fit bool", () -> typed("bool", "[true, 2]"));
    }

    @Test
    void onlyRunsOfDigitsAreReportedAsRounded() {
        assertThat(bare("[1, 9007199254740993]").digitsRoundedBy(DType.FLOAT64)).contains("9007199254740993");
        assertThat(bare("18446744073709551615").digitsRoundedBy(DType.FLOAT64)).isPresent();
        assertThat(bare("[9007199254740994, 9007199254740993.0, 602200000000000000000001]")
                        .digitsRoundedBy(DType.FLOAT64))
                .isEmpty();
    }

    @Test
    void nonFiniteNumbersAreReadQuotedOrNot() {
        assertThat(bits(typed("float16", "[NaN, \"NaN\", Infinity, \"Infinity\", -Infinity, \"-Infinity\"]")))
                .containsExactly(0x7E00, 0x7E00, 0x7C00, 0x7C00, 0xFC00, 0xFC00);
        assertThat(bare("'NaN'").get(0, DType.FLOAT64).asDouble()).isNaN();
    }

    @Test
    void listsGiveTheirShape() {
        assertThat(bare("[[], []]").shape()).isEqualTo(Shape.of(2, 0));
        assertThat(bare("[[[1], [2], [3]]]").shape()).isEqualTo(Shape.of(1, 3, 1));
        assertThat(bare("[true, false]").isBool()).isTrue();
        assertThat(bare("[true, 0]").isBool()).isFalse();
        assertThat(bare("[]").isBool()).isFalse();
    }

    @Test
    void aRaggedOperandIsStillAListOfOperands() {
        List<Value> items = json("[[1, 2], {'dtype': 'int8', 'data': [[7]]}, 'x', [3], null]")
                .items();
        assertThat(((BareValues) items.get(0).operand()).shape()).isEqualTo(Shape.of(2));
        assertThat(bits(tensor(items.get(1)))).containsExactly(7);
        assertThat(items.get(2).operand()).isEqualTo(new Operand.Named("x"));
        assertThat(((BareValues) items.get(3).operand()).get(0, DType.INT8).bits())
                .isEqualTo(3);
        assertThat(items.get(4).isNull()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [[1,2],[3]] | SHAPE_MISMATCH | item [1] has length 1 where the first has length 2
            [[1,2],3] | SHAPE_MISMATCH | item [1] is a number
            [[],3] | SHAPE_MISMATCH | item [1] is a number
            [[1],[[2]]] | SHAPE_MISMATCH | item [1, 0] is a list
            [1,null] | INVALID_ARGUMENT | item [1] is null
            [[1,'2']] | INVALID_ARGUMENT | item [0, 1] is the string "2"
            [[[[[[[[[1]]]]]]]]] | TOO_LARGE | the limit is 8
            {'data':[1]} | INVALID_ARGUMENT | needs its dtype
            {'dtype':'complex32','data':[1]} | INVALID_DTYPE | complex32
            {'dtype':'int8','values':[1]} | INVALID_ARGUMENT | no field "values"
            {'dtype':'int8','data':[1],'base64':'AQ=='} | INVALID_ARGUMENT | exactly one
            {'dtype':'int8','shape':[3,2],'data':[[1,2,3],[4,5,6]]} | SHAPE_MISMATCH | data is [2, 3]
            {'dtype':'int8','shape':[1.5],'data':[1]} | INVALID_ARGUMENT | the number 1.5
            {'dtype':'int16','shape':[2],'base64':'AQI='} | SHAPE_MISMATCH | holds 2 bytes
            {'dtype':'int8','base64':'A*I='} | INVALID_ARGUMENT | base64 is damaged
            {'a':1,'a':2} | INVALID_ARGUMENT | "a" is given a second time
            {'a':1} {'a':2} | MALFORMED_BODY | text follows the JSON at line 1, column 9
            {/* note */} | MALFORMED_BODY | JSON has no comments
            {'a':[1,2 | MALFORMED_BODY | truncated
            {'a':[1,2,]} | MALFORMED_BODY | line 1, column 11
            [1,2,] | MALFORMED_BODY | a comma can't come last
            {'a':1,} | MALFORMED_BODY | a comma can't come last
            [nan] | MALFORMED_BODY | NaN, Infinity, -Infinity
            [1} | MALFORMED_BODY | this bracket does not match
            [007] | MALFORMED_BODY | Leading zeroes
            [1_000] | MALFORMED_BODY | '_'
            [\u22121] | MALFORMED_BODY | 0x2212
            """)
    void mistakesAreNamed(String text, Code code, String cause) {
        assertRefused(code, cause, () -> json(text).operand());
    }

    @Test
    void dataMayBeFlatOrBase64() {
        var flat = tensor(json("{'data': [1, 2, 3, 4], 'shape': [2, 2], 'dtype': 'int8'}"));
        assertThat(flat.shape()).isEqualTo(Shape.of(2, 2));
        assertThat(tensor(json("{'dtype': 'int8', 'shape': [0, 7], 'data': []}"))
                        .shape())
                .isEqualTo(Shape.of(0, 7));
        assertThat(bits(tensor(json("{'base64': 'AAL/\\nAQ', 'dtype': 'bool'}"))))
                .containsExactly(0, 1, 1, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void filesFromWindowsRead(String charset) {
        byte[] body = "\uFEFF{\r\n\"x\": [1,\r\n2]}\r\n".getBytes(Charset.forName(charset));
        assertThat(single(decode(body)).fields().get("x").items()).hasSize(2);
    }

    @Test
    void numbersAreReadInTheSpellingsOfOtherLanguages() {
        assertThat(bits(tensor(json("{'dtype': 'int16', 'data': [1.e3, +2, 1E+03, 30e-1, .4e1, 5.]}"))))
                .containsExactly(1000, 2, 1000, 3, 4, 5);
    }

    @Test
    void textIsWhatItsReaderAsksFor() {
        var decoder = new Decoder(Limits.DEFAULT, MEMORY);
        assertThat(decoder.text("12").text()).isEqualTo("12");
        assertThat(((BareValues) decoder.text("12").operand())
                        .get(0, DType.INT8)
                        .bits())
                .isEqualTo(12);
        assertThat(decoder.text("\"12\"").operand()).isEqualTo(new Operand.Named("12"));
        assertThat(decoder.text("docs").operand()).isEqualTo(new Operand.Named("docs"));
        assertThat(((BareValues) decoder.text("True").operand()).isBool()).isTrue();
        assertThat(bits(((BareValues) decoder.text("0, -2").operand()).toTensor(DType.INT64, MEMORY)))
                .containsExactly(0, -2);
        assertThat(decoder.text("0,2").items()).extracting(Value::text).containsExactly("0", "2");
        assertThat(decoder.text("[0, 2]").items()).hasSize(2);
        assertThat(decoder.text("").items()).isEmpty();
    }
}
