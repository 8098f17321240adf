package io.warpline.backend.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.warpline.backend.DeviceMemory;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;

/**
 * The arguments of each call of cuBLAS and cuSOLVER have the widths that the libraries' headers declare, since a call's
 * signature follows from them. Below, b is a char, i an int or an enum, L an int64, a size, a handle or a device's
 * pointer, and A a host's pointer.
 */
class LibraryCallsTest {
    /** Its type, its address and its leading dimension. */
    private static final String MATRIX = "iLL";

    private static final String VECTOR = "iL";
    /** The type to compute in, the device's scratch, the host's scratch, and the status. */
    private static final String WORK = "i" + "LL" + "AL" + "L";

    private final Map<String, String> expected = new HashMap<>();
    private final Map<String, String> seen = new HashMap<>();
    private final GpuStream stream = mock(GpuStream.class);

    @BeforeEach
    void giveTheStreamAHandle() {
        ReflectionTestUtils.setField(stream, "handle", new CUstream());
    }

    @Test
    void cublas() throws ReflectiveOperationException {
        expected.put("cublasCreate_v2", "A");
        expected.put("cublasSetStream_v2", "LL");
        expected.put("cublasSetWorkspace_v2", "LLL");
        expected.put("cublasSetMathMode", "Li");
        expected.put("cublasGetVersion_v2", "LA");
        expected.put("cublasGemmStridedBatchedEx", "L" + "ii" + "iii" + "L" + "LiiL" + "LiiL" + "L" + "LiiL" + "iii");
        expected.put("cublasDestroy_v2", "L");

        Blas.Binding handle = new ForeignBlasBinding(recordingLibrary());
        Gemm.Matrix matrix = new Gemm.Matrix(1, DType.FLOAT32, false, 1, 1);
        Scalar one = Scalar.of(DType.FLOAT32, 1);
        handle.create();
        handle.setStream(stream);
        handle.setWorkspace(new DeviceMemory(1, 1));
        handle.setMathMode(0);
        handle.getVersion(new int[1]);
        handle.gemm(new Gemm(1, 1, 1, 1, one, matrix, matrix, one, matrix, Gemm.Compute.FLOAT32), 1, 1);
        handle.destroy();
        assertThat(seen).isEqualTo(expected);
    }

    @Test
    void cusolver() throws ReflectiveOperationException {
        Map.of("Create", "A", "CreateParams", "A", "SetStream", "LL", "DestroyParams", "L", "Destroy", "L")
                .forEach((name, signature) -> expected.put("cusolverDn" + name, signature));
        expectRoutine("Xpotrf", "iL" + MATRIX, WORK);
        expectRoutine("Xgetrf", "LL" + MATRIX, "L" + WORK);
        expectRoutine("Xsyevd", "iiL" + MATRIX + VECTOR, WORK);
        expectRoutine("Xgesvd", "bbLL" + MATRIX + VECTOR + MATRIX + MATRIX, WORK);
        expectRoutine("Xgesvdp", "iiLL" + MATRIX + VECTOR + MATRIX + MATRIX, WORK + "A");
        expectRoutine("Xgeqrf", "LL" + MATRIX + VECTOR, WORK);
        expected.put("cusolverDnXgetrs", "LL" + "iLL" + MATRIX + "L" + MATRIX + "L");
        expected.put("cusolverDnDorgqr_bufferSize", "LiiiLiL" + "A");
        expected.put("cusolverDnDorgqr", "LiiiLiL" + "LiL");

        DeviceMemory scratch = new DeviceMemory(1, 1);
        try (Cusolver.Session solver = new Cusolver(recordingLibrary()).open(stream)) {
            solver.cholesky(1, 1, scratch, 1);
            solver.lu(1, 1, 1, scratch, 1);
            solver.solve(1, 1, 1, 1, 1, 1);
            solver.eigh(1, 1, 1, scratch, 1);
            solver.svd(1, 1, 1, 1, 1, 1, scratch, 1);
            solver.polarSvd(1, 1, 1, 1, 1, 1, scratch, 1);
            solver.qr(1, 1, 1, 1, 1, scratch, 1);
            solver.formQ(1, 1, 1, 1, 1, scratch, 1);
        }
        assertThat(seen).isEqualTo(expected);
    }

    @Test
    void aCusolverThatLacksARoutineIsRefusedAtTheStart() {
        assertThatThrownBy(() -> new Cusolver(new Library("old.so", _ -> Optional.empty())))
                .isInstanceOf(Unavailable.class)
                .hasMessageStartingWith("old.so is too old to have cusolverDn");
    }

    private void expectRoutine(String name, String operands, String rest) {
        expected.put("cusolverDn" + name + "_bufferSize", "LL" + operands + "iAA");
        expected.put("cusolverDn" + name, "LL" + operands + rest);
    }

    /** A library in which each expected function notes its arguments, and succeeds. */
    private Library recordingLibrary() throws ReflectiveOperationException {
        MethodHandle note = MethodHandles.lookup()
                .findStatic(
                        LibraryCallsTest.class,
                        "note",
                        MethodType.methodType(int.class, Map.class, String.class, Object[].class));
        Map<String, Library.Function> functions = new HashMap<>();
        for (String name : expected.keySet()) {
            functions.put(name, new Library.Function(name, MethodHandles.insertArguments(note, 0, seen, name)));
        }
        return new Library(
                "test", name -> Optional.of(MemorySegment.NULL).filter(_ -> functions.containsKey(name)), functions);
    }

    static int note(Map<String, String> seen, String name, Object[] arguments) {
        Map<Class<?>, String> letters = Map.of(Byte.class, "b", Integer.class, "i", Long.class, "L");
        seen.put(
                name,
                Arrays.stream(arguments)
                        .map(it -> it instanceof MemorySegment ? "A" : letters.get(it.getClass()))
                        .collect(Collectors.joining()));
        return 0;
    }
}
