package io.warpline.format.binary;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static io.warpline.format.CodecFixture.bits;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.encode;
import static io.warpline.format.CodecFixture.members;
import static io.warpline.format.CodecFixture.npy;
import static io.warpline.format.CodecFixture.safetensors;
import static io.warpline.format.CodecFixture.single;
import static io.warpline.format.CodecFixture.tensor;
import static io.warpline.format.CodecFixture.trickle;
import static io.warpline.format.CodecFixture.typed;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Decoder;
import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.memory.HostMemory;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BinaryReadingTest {
    @Test
    void fortranOrderGivesTheSameValuesAsCOrder() {
        int[] extents = {33, 2, 1, 3, 35};
        var data = ByteBuffer.allocate(4 * 33 * 2 * 3 * 35);
        for (int i = 0; data.hasRemaining(); i++) {
            int rest = i;
            int indexInC = 0;
            for (int extent : extents) {
                indexInC = indexInC * extent + rest % extent;
                rest /= extent;
            }
            data.putInt(indexInC);
        }
        long[] read = bits(tensor(single(decode(npy("'>i4'", true, "(33, 2, 1, 3, 35)", data.array())))));
        assertThat(read).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void anyByteButZeroIsTrue() {
        assertThat(bits(tensor(single(decode(npy("'|b1'", false, "(3L,)", new byte[] {0, 2, -1}))))))
                .containsExactly(0, 1, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            '<c32'; complex long double
            '|O'; pickle
            '<U5'; string
            '<M8[ns]'; datetime64
            [('x', '<f4')]; structured
            """)
    void unsupportedTypesAreRefusedByName(String descr, String name) {
        assertRefused(Code.INVALID_DTYPE, name, () -> decode(npy(descr, false, "(1,)")));
    }

    @ParameterizedTest
    @EnumSource
    void archivesGiveTheirSupportedMembers(SavedByNumpy archive) {
        for (int step : new int[] {1, 13, 4096}) {
            var members =
                    members(decode(new Decoder(Limits.DEFAULT, MEMORY), trickle(archive.bytes(), step), -1, Map.of()));
            assertThat(members.keySet()).containsExactly("z", "a", "o", "b");
            assertThat(tensor(members.get("a")).shape()).isEqualTo(Shape.of(3, 2));
            assertThat(bits(tensor(members.get("a")))).containsExactly(0, 3, 1, 4, 2, 5);
            assertThat(tensor(members.get("b")).shape()).isEqualTo(Shape.SCALAR);
            assertThat(tensor(members.get("b")).get(0).asDouble()).isEqualTo(2.5);
            assertThat(tensor(members.get("z")).dtype()).isEqualTo(DType.COMPLEX128);
            assertRefused(Code.INVALID_DTYPE, "pickle", members.get("o")::operand);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anArchiveCutAnywhereIsRefused(SavedByNumpy archive) {
        byte[] whole = archive.bytes();
        for (int length = 4; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertRefused(Code.MALFORMED_BODY, "truncated", () -> decode(cut));
        }
    }

    @Test
    void archivesFromOtherToolsRead() throws IOException {
        var out = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(out)) {
            zip.putNextEntry(new ZipEntry("__MACOSX/._x.npy"));
            zip.write(7);
            zip.putNextEntry(new ZipEntry("x.npy"));
            zip.write(npy("'|u1'", false, "(1,)", (byte) 9));
        }
        var members = members(decode(out.toByteArray()));
        assertThat(members).containsOnlyKeys("x");
        assertThat(bits(tensor(members.get("x")))).containsExactly(9);
    }

    @Test
    void otherToolsReadOurArchives() throws IOException {
        var tensors = Map.of("x", typed("int8", "[1]"));
        try (var zip = new ZipInputStream(new ByteArrayInputStream(encode(Format.NPZ, tensors)))) {
            assertThat(zip.getNextEntry().getName()).isEqualTo("x.npy");
            assertThat(zip.readAllBytes()).isEqualTo(encode(Format.NPY, tensors));
        }
    }

    @Test
    void aFlippedBitInAnArchiveIsCaught() {
        byte[] archive = encode(Format.NPZ, Map.of("x", typed("int8", "[1]")));
        archive[30 + "x.npy".length() + 128] ^= 2;
        assertRefused(Code.MALFORMED_BODY, "checksum", () -> decode(archive));
    }

    @ParameterizedTest
    @EnumSource
    void aDamagedDirectoryNeverLosesAMemberSilently(SavedByNumpy archive) {
        String whole = new String(archive.bytes(), StandardCharsets.ISO_8859_1);
        for (int at : new int[] {whole.indexOf("PK\1\2"), whole.lastIndexOf("PK\1\2")}) {
            byte[] damaged = archive.bytes();
            damaged[at] = 0;
            assertRefused(Code.MALFORMED_BODY, "directory", () -> decode(damaged));
        }
    }

    @ParameterizedTest
    @CsvSource({"8, 1", "10, 12"})
    void anEncryptedOrBzip2MemberIsRefusedByName(int fieldOffset, byte value) {
        byte[] archive = encode(Format.NPZ, Map.of("x", typed("int8", "[1]")));
        archive[new String(archive, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") + fieldOffset] = value;
        assertRefused(Code.UNSUPPORTED_FORMAT, "x.npy", () -> decode(archive));
    }

    @Test
    void anArchiveCountsAgainstHostMemoryUntilItIsRead() {
        byte[] data = new byte[3_000_001];
        new Random(1).nextBytes(data);
        var tensor = tensor(single(decode(npy("'|u1'", false, "(" + data.length + ",)", data))));
        byte[] archive = encode(Format.NPZ, Map.of("x", tensor));
        var roomy = new HostMemory(8 << 20);
        try (var memory = roomy.openScope()) {
            var read = members(decode(new Decoder(Limits.DEFAULT, memory), trickle(archive, 9999), -1, Map.of()));
            assertThat(tensor(read.get("x")).data().mismatch(tensor.data())).isEqualTo(-1);
            assertThat(roomy.usedBytes()).isEqualTo(data.length);
        }
        try (var memory = new HostMemory(4 << 20).openScope()) {
            var decoder = new Decoder(Limits.DEFAULT, memory);
            assertRefused(Code.TOO_LARGE, "host memory", () -> decode(decoder, trickle(archive, 9999), -1, Map.of()));
        }
    }

    @Test
    void safetensorsKeysNeedNotFollowTheData() {
        String header = "{'b':{'dtype':'U8','shape':[],'data_offsets':[1,2]},'__metadata__':{'note':'"
                + "n".repeat(100_000) + "'}," + "'a':{'data_offsets':[0,1],'shape':[1],'dtype':'I8'}}";
        var members = members(decode(safetensors(header, new byte[] {-1, 5})));
        assertThat(bits(tensor(members.get("a")))).containsExactly(-1);
        assertThat(bits(tensor(members.get("b")))).containsExactly(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a':{'dtype':'U8','shape':[1],'data_offsets':[1,2]}} | no gap
            {'a':{'dtype':'U8','shape':[1],'data_offsets':[0,1]}} | more bytes follow
            {'a':{'dtype':'F32','shape':[1],'data_offsets':[0,2]}} | float32 [1] takes 4
            {'a':{'dtype':'U8','shape':[-2],'data_offsets':[0,2]}} | needs a dtype, a shape
            {'a':{'dtype':'U8','shape':[2],'data_offsets':[0,2]},'a':{}} | twice
            """)
    void safetensorsHeadersMustDescribeTheData(String header, String cause) {
        assertRefused(Code.MALFORMED_BODY, cause, () -> decode(safetensors(header, new byte[2])));
    }

    @Test
    void aSafetensorsLengthThatLooksLikeJsonIsNotTakenForIt() {
        assertThat(members(decode(safetensors("{}" + " ".repeat('{' - 2))))).isEmpty();
    }

    @Test
    void bodiesThatAreNotWhatTheySayAreExplained() {
        byte[] array = npy("'|u1'", false, "(1,)", (byte) 9);
        assertRefused(
                Code.MALFORMED_BODY,
                "the data is npy",
                () -> decode(array, Map.of("Content-Type", "application/json")));
        assertRefused(Code.UNSUPPORTED_FORMAT, "image/png", () -> decode(array, Map.of("Content-Type", "image/png")));
        assertRefused(Code.MALFORMED_BODY, "Warpline-Dtype", () -> decode(new byte[] {0, 0, -128, 63}));
        assertRefused(
                Code.MALFORMED_PARAMETER, "add Warpline-Shape", () -> decode(array, Map.of(Raw.DTYPE_HEADER, "int8")));
    }
}
