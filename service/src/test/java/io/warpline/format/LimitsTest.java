package io.warpline.format;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.NO_MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.endless;
import static io.warpline.format.CodecFixture.npy;
import static io.warpline.format.CodecFixture.safetensors;
import static io.warpline.format.CodecFixture.single;
import static io.warpline.format.CodecFixture.tensor;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.Limits;
import io.warpline.problem.Code;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
    private static final Limits SMALL = new Limits(8 << 20, 4 << 20, 100, 8);

    private static Payload withoutMemory(byte[] body) {
        return decode(new Decoder(Limits.DEFAULT, NO_MEMORY), new ByteArrayInputStream(body), body.length, Map.of());
    }

    @Test
    void declaredSizesAreRefusedBeforeMemoryIsTaken() {
        assertRefused(Code.TOO_LARGE, "8589934592", () -> withoutMemory(npy("'<f8'", false, "(100000, 100000)")));
        assertRefused(Code.TOO_LARGE, "limit", () -> withoutMemory(npy("'<f8'", false, "(4294967296, 4294967296)")));
        assertRefused(Code.TOO_LARGE, "limit is 8", () -> withoutMemory(npy("'<f8'", false, "(1,1,1,1,1,1,1,1,1)")));
        assertRefused(Code.MALFORMED_BODY, "truncated", () -> withoutMemory(npy("'<f8'", false, "(1000000,)")));
        String header = "{'a':{'dtype':'U8','shape':[10000000000],'data_offsets':[0,10000000000]}}";
        assertRefused(Code.TOO_LARGE, "8589934592", () -> withoutMemory(safetensors(header)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [ | [ | depth
            [ | 1, | 4194304
            [ | 1 | digits
            [ | {}, | 65536
            [ | "a", | 65536
            {"base64":" | A | 4194304
            {" | a | length
            """)
    void endlessJsonIsRefused(String start, String unit, String limit) {
        assertRefused(
                Code.TOO_LARGE, limit, () -> decode(new Decoder(SMALL, MEMORY), endless(start, unit), -1, Map.of()));
    }

    @Test
    void endlessPartsAreRefused() {
        var body = endless("", "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n");
        var headers = Map.of("Content-Type", "multipart/form-data; boundary=b");
        assertRefused(Code.TOO_LARGE, "4096", () -> decode(new Decoder(SMALL, NO_MEMORY), body, -1, headers));
    }

    @ParameterizedTest
    @CsvSource({"|u1,1,MALFORMED_BODY,more bytes", "|u1,16777216,TOO_LARGE,8388608", "<c32,1,TOO_LARGE,8388608"})
    void inflationStopsAtTheLimit(String descr, int size, Code code, String cause) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(out)) {
            zip.putNextEntry(new ZipEntry("x.npy"));
            zip.write(npy("'" + descr + "'", false, "(" + size + ",)"));
            zip.write(new byte[16 << 20]);
        }
        var body = new ByteArrayInputStream(out.toByteArray());
        assertRefused(code, cause, () -> decode(new Decoder(SMALL, MEMORY), body, out.size(), Map.of()));
    }

    @Test
    void aTensorPast2GiBGoesInAndOut() throws IOException {
        long size = (1L << 31) + 7;
        String header = new String(npy("'|u1'", false, "(" + size + ",)"), ISO_8859_1);
        InputStream body = new BinaryInput(endless(header, "\1\2\3\4\5\6\7"), BinaryInput.UNBOUNDED)
                .next(header.length() + size, "");
        try (var arena = Arena.ofConfined()) {
            var tensor = tensor(single(decode(new Decoder(Limits.DEFAULT, arena::allocate), body, -1, Map.of())));
            assertThat(tensor.get(size - 1).bits()).isEqualTo((size - 1) % 7 + 1);

            var tail = new OutputStream() {
                long count;
                int last;

                @Override
                public void write(int value) {
                    count++;
                    last = value;
                }

                @Override
                public void write(byte[] block, int offset, int length) {
                    count += length - 1;
                    write(block[offset + length - 1]);
                }
            };
            Format.NPY.write(Map.of("x", tensor), Map.of(), tail);
            assertThat(tail.count).isEqualTo(128 + size);
            assertThat(tail.last).isEqualTo((size - 1) % 7 + 1);
        }
    }
}
