package io.warpline.backend.cpu.blas;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.backend.cpu.common.Elements;
import io.warpline.primitive.Matmul.Packing;
import io.warpline.tensor.DType;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The OpenBLAS that is packed on the class path. Each call runs on the calling thread alone. */
public final class OpenBlas {
    public record Matrix(MemorySegment first, Packing packing) {}

    private static final String RESOURCES = "/org/bytedeco/openblas/linux-x86_64/";

    /** In the order of loading: each needs those before it. */
    private static final List<String> LIBRARIES =
            List.of("libgcc_s.so.1", "libquadmath.so.0", "libgfortran.so.5", "libopenblas.so.0");

    // From cblas.h.
    private static final int ROW_MAJOR = 101;
    private static final int NO_TRANSPOSE = 111;
    private static final int TRANSPOSE = 112;

    private static @Nullable OpenBlas shared;

    private final MethodHandle sgemm;
    private final MethodHandle dgemm;
    private final Lapack lapack;
    private final String description;

    private OpenBlas(SymbolLookup library) {
        sgemm = bind(library, "cblas_sgemm", gemmOf(JAVA_FLOAT));
        dgemm = bind(library, "cblas_dgemm", gemmOf(JAVA_DOUBLE));
        lapack = new Lapack(library);
        MethodHandle setThreads = bind(library, "openblas_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT));
        MethodHandle config = bind(library, "openblas_get_config", FunctionDescriptor.of(ADDRESS));
        try {
            // Our own threads share the tiles, so that results do not depend on the number of cores.
            setThreads.invokeExact(1);
            description = ((MemorySegment) config.invokeExact())
                    .reinterpret(Integer.MAX_VALUE)
                    .getString(0);
        } catch (Throwable impossible) {
            throw new IllegalStateException("OpenBLAS threw", impossible);
        }
    }

    /**
     * Loads the library once for the process.
     *
     * @throws IllegalArgumentException if this machine cannot run it
     */
    public static synchronized OpenBlas shared() throws IOException {
        if (shared == null) {
            shared = new OpenBlas(load());
        }
        return shared;
    }

    /** A loaded library no longer needs its file, so nothing is left behind however the process ends. */
    private static SymbolLookup load() throws IOException {
        Path folder = Files.createTempDirectory("warpline-openblas-");
        try {
            SymbolLookup all = _ -> Optional.empty();
            for (String name : LIBRARIES) {
                all = load(name, folder.resolve(name)).or(all);
            }
            return all;
        } finally {
            Files.delete(folder);
        }
    }

    private static SymbolLookup load(String name, Path file) throws IOException {
        try (InputStream packed = OpenBlas.class.getResourceAsStream(RESOURCES + name)) {
            if (packed == null) {
                throw new FileNotFoundException(name + " is not on the class path");
            }
            Files.copy(packed, file);
            return SymbolLookup.libraryLookup(file, Arena.global());
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private static MethodHandle bind(SymbolLookup library, String name, FunctionDescriptor signature) {
        return Linker.nativeLinker().downcallHandle(library.findOrThrow(name), signature);
    }

    private static FunctionDescriptor gemmOf(ValueLayout real) {
        return FunctionDescriptor.ofVoid(JAVA_INT, JAVA_INT, JAVA_INT) // order, and each operand's transpose
                .appendArgumentLayouts(JAVA_INT, JAVA_INT, JAVA_INT) // m, n, k
                .appendArgumentLayouts(real, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT) // alpha, a, lda, b, ldb
                .appendArgumentLayouts(real, ADDRESS, JAVA_INT); // beta, c, ldc
    }

    public Lapack lapack() {
        return lapack;
    }

    /** The version, and the processor that it chose kernels for. */
    public String description() {
        return description;
    }

    /** Writes {@code a @ b}, or adds it, to the dense [m, n] {@code sums}, whose float type the operands have too. */
    public void multiply(int m, int n, int k, Matrix a, Matrix b, boolean add, Elements sums) {
        int opA = a.packing.byRows() ? NO_TRANSPOSE : TRANSPOSE;
        int opB = b.packing.byRows() ? NO_TRANSPOSE : TRANSPOSE;
        int lda = Math.toIntExact(a.packing.leading());
        int ldb = Math.toIntExact(b.packing.leading());
        int beta = add ? 1 : 0;
        MemorySegment c = sums.memory();
        try {
            if (sums.dtype() == DType.FLOAT32) {
                sgemm.invokeExact(ROW_MAJOR, opA, opB, m, n, k, 1f, a.first, lda, b.first, ldb, (float) beta, c, n);
            } else {
                dgemm.invokeExact(ROW_MAJOR, opA, opB, m, n, k, 1d, a.first, lda, b.first, ldb, (double) beta, c, n);
            }
        } catch (Throwable impossible) {
            throw new IllegalStateException("OpenBLAS threw", impossible);
        }
    }
}
