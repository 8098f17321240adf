package io.warpline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** clients/tests holds the files and the conversions to NumPy. */
class TensorTest {
    @Test
    void valuesMustMakeTheirShape() {
        assertThatThrownBy(() -> Tensor.of(new float[5], 2, 3)).hasMessageContaining("5 elements");
        assertThatThrownBy(() -> Tensor.of(new float[6], -2, -3)).hasMessageContaining("negative");
        assertThatThrownBy(() -> Tensor.of(new float[0], 1L << 32, 1L << 32)).hasMessageContaining("2 GiB");
        assertThatThrownBy(() -> Tensor.of(new double[][] {{1, 2}, {3}})).hasMessageContaining("a row has 1");
        assertThatThrownBy(() -> Tensor.ofBytes(DType.INT16, ByteBuffer.allocate(3)))
                .hasMessageContaining("3 bytes");
    }

    @Test
    void anArrayOfAnyRankIsCopiedInRowMajorOrder() {
        assertThat(Tensor.ofArray(new int[][][] {{{1, 2}}, {{3, 4}}}))
                .isEqualTo(Tensor.of(new int[] {1, 2, 3, 4}, 2, 1, 2));
        assertThat(Tensor.ofArray(List.of(new Float[] {1f}, new Float[] {2f})))
                .isEqualTo(Tensor.of(new float[] {1, 2}, 2, 1));
        assertThat(Tensor.ofArray(new boolean[] {true, false}).toLongs()).containsExactly(1, 0);
        assertThat(Tensor.ofArray(new short[][] {{-1}, {2}}).toLongs()).containsExactly(-1, 2);
        assertThat(Tensor.ofArray(new long[0][])).hasToString("int64 [0, 0]");
        assertThatThrownBy(() -> Tensor.ofArray(List.of(new int[1], new float[1])))
                .hasMessageContaining("a float[]");
        assertThatThrownBy(() -> Tensor.ofArray(new Double[] {null})).hasMessageContaining("null");
    }

    @Test
    void floatsAreNeverCutToIntegers() {
        assertThat(Tensor.of(new int[] {-1, 2}).toLongs()).containsExactly(-1, 2);
        assertThatThrownBy(Tensor.of(new float[] {1.5f})::toLongs).hasMessageContaining("float32");
    }

    @Test
    void aFileThatIsCutAnywhereIsRefusedByName(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("cut.npy");
        Tensor tensor = Tensor.of(new long[] {1, 2, 3, 4}, 2, 2);
        tensor.writeNpy(file);
        assertThat(Tensor.readNpy(file)).isEqualTo(tensor);

        byte[] whole = Files.readAllBytes(file);
        for (int length = 0; length < whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> Tensor.readNpy(file))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("cut.npy");
        }
    }

    @Test
    void comesOutAsNestedArraysOfItsOwnRank() {
        int[][][] cube = {{{1, 2}, {3, 4}, {5, 6}}, {{7, 8}, {9, 10}, {11, 0}}};
        Tensor tensor = Tensor.ofArray(cube);

        assertThat(tensor.toArray(int[][][].class)).isEqualTo(cube);
        assertThat(tensor.toArray(double[][][].class)[1][1]).containsExactly(9, 10);
        assertThat(tensor.toArray(boolean[][][].class)[1][2]).containsExactly(true, false);
        assertThat(Tensor.of(new float[2][0]).toArray(float[][].class)).hasDimensions(2, 0);
        assertThatThrownBy(() -> tensor.toArray(int[][].class)).hasMessageContaining("int32 [2, 3, 2]");
    }

    @Test
    void anIntegerThatAnIntCannotHoldIsNotCutShort() {
        assertThat(Tensor.of(new long[] {-1, 7}).toInts()).containsExactly(-1, 7);
        assertThatThrownBy(Tensor.of(new long[] {1L << 31})::toInts).isInstanceOf(ArithmeticException.class);
        Tensor largest = Tensor.ofBytes(DType.UINT64, Tensor.of(new long[] {-1}).bytes());
        assertThatThrownBy(largest::toInts).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void complexTensorsAreMadeAndReadByTheirParts() {
        Tensor real = Tensor.of(new float[] {1, 2});
        Tensor imag = Tensor.of(new float[] {3, -4});
        Tensor z = Tensor.complex(real, imag);
        assertThat(z.dtype()).isEqualTo(DType.COMPLEX64);
        assertThat(z.bytes()).isEqualTo(Tensor.of(new float[] {1, 3, 2, -4}).bytes());
        assertThat(z.real()).isEqualTo(real);
        assertThat(z.imag()).isEqualTo(imag);
        assertThatThrownBy(z::toDoubles).hasMessageContaining("real() and imag()");
        assertThatThrownBy(() -> Tensor.complex(real, Tensor.of(new double[2]))).hasMessageContaining("float64 [2]");
    }
}
