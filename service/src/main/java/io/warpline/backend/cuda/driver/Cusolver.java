package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.DeviceMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongToIntFunction;
import java.util.stream.Stream;
import jcuda.cudaDataType;
import jcuda.jcublas.cublasFillMode;
import jcuda.jcublas.cublasOperation;

/** The float64 routines of cuSOLVER's 64-bit interface that we use, on matrices packed by columns. */
public final class Cusolver {
    // From cusolver_common.h.
    private static final int SUCCESS = 0;
    private static final int ALLOC_FAILED = 2;
    private static final int EXECUTION_FAILED = 6;
    private static final int WITH_VECTORS = 1;
    private static final int ECONOMY = 1;

    private static final int REAL = cudaDataType.CUDA_R_64F;
    private static final int LOWER = cublasFillMode.CUBLAS_FILL_MODE_LOWER;
    private static final byte REDUCED = 'S';

    // The kinds of parameter. Handles and the device's pointers go as integers.
    private static final MemoryLayout ENUM = JAVA_INT;
    private static final MemoryLayout SIZE = JAVA_LONG;
    private static final MemoryLayout POINTER = JAVA_LONG;

    /** What follows a routine's operands: the type to compute in, the device's scratch, the host's, and the status. */
    private static final List<MemoryLayout> WORK = List.of(ENUM, POINTER, SIZE, ADDRESS, SIZE, POINTER);

    /** A routine, and the function that says how much scratch it needs on the device and on the host. */
    private record Routine(Library.Function sizes, Library.Function work) {}

    private final Library library;
    private final Library.Function create;
    private final Library.Function createParams;
    private final Library.Function setStream;
    private final Library.Function destroyParams;
    private final Library.Function destroy;
    private final Routine potrf;
    private final Routine getrf;
    private final Library.Function getrs;
    private final Routine syevd;
    private final Routine gesvd;
    private final Routine gesvdp;
    private final Routine geqrf;
    private final Routine orgqr;

    /**
     * Loads the newest one that the driver can run.
     *
     * @throws Unavailable if there is none
     */
    public static Cusolver open(Libraries libraries, CudaVersion driver) {
        // Its own major version is one behind CUDA's.
        List<String> names =
                driver.major() >= 13 ? List.of("libcusolver.so.12", "libcusolver.so.11") : List.of("libcusolver.so.11");
        return new Cusolver(libraries.open(names));
    }

    private Cusolver(Library library) {
        this.library = library;
        create = library.bind("cusolverDnCreate", ADDRESS);
        createParams = library.bind("cusolverDnCreateParams", ADDRESS);
        setStream = library.bind("cusolverDnSetStream", POINTER, POINTER);
        destroyParams = library.bind("cusolverDnDestroyParams", POINTER);
        destroy = library.bind("cusolverDnDestroy", POINTER);

        List<MemoryLayout> matrix = List.of(ENUM, POINTER, SIZE);
        List<MemoryLayout> vector = List.of(ENUM, POINTER);
        potrf = routine("Xpotrf", joined(List.of(ENUM, SIZE), matrix));
        getrf = new Routine(
                sizesOf("Xgetrf", joined(List.of(SIZE, SIZE), matrix)),
                workOf("Xgetrf", joined(List.of(SIZE, SIZE), matrix, List.of(POINTER))));
        getrs = bind("Xgetrs", joined(List.of(ENUM, SIZE, SIZE), matrix, List.of(POINTER), matrix, List.of(POINTER)));
        syevd = routine("Xsyevd", joined(List.of(ENUM, ENUM, SIZE), matrix, vector));
        gesvd = routine("Xgesvd", joined(List.of(JAVA_BYTE, JAVA_BYTE, SIZE, SIZE), matrix, vector, matrix, matrix));
        List<MemoryLayout> polar = joined(List.of(ENUM, ENUM, SIZE, SIZE), matrix, vector, matrix, matrix);
        gesvdp = new Routine(sizesOf("Xgesvdp", polar), bind("Xgesvdp", joined(polar, WORK, List.of(ADDRESS))));
        geqrf = routine("Xgeqrf", joined(List.of(SIZE, SIZE), matrix, vector));
        // This one is only in the older interface, which takes no params and counts in 32 bits.
        List<MemoryLayout> reflectors = List.of(POINTER, JAVA_INT, JAVA_INT, JAVA_INT, POINTER, JAVA_INT, POINTER);
        orgqr = new Routine(
                bindExactly("Dorgqr_bufferSize", joined(reflectors, List.of(ADDRESS))),
                bindExactly("Dorgqr", joined(reflectors, List.of(POINTER, JAVA_INT, POINTER))));
    }

    private Routine routine(String name, List<MemoryLayout> operands) {
        return new Routine(sizesOf(name, operands), workOf(name, operands));
    }

    private Library.Function sizesOf(String name, List<MemoryLayout> operands) {
        return bind(name + "_bufferSize", joined(operands, List.of(ENUM, ADDRESS, ADDRESS)));
    }

    private Library.Function workOf(String name, List<MemoryLayout> operands) {
        return bind(name, joined(operands, WORK));
    }

    /** Binds a function that takes the handle and the params first. */
    private Library.Function bind(String name, List<MemoryLayout> parameters) {
        return bindExactly(name, joined(List.of(POINTER, POINTER), parameters));
    }

    private Library.Function bindExactly(String name, List<MemoryLayout> parameters) {
        return library.bind("cusolverDn" + name, parameters.toArray(MemoryLayout[]::new));
    }

    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    private static <T> List<T> joined(List<? extends T>... parts) {
        return Arrays.stream(parts).<T>flatMap(List::stream).toList();
    }

    public Session open(GpuStream stream) {
        return new Session(stream);
    }

    /**
     * A handle for one stream. Each routine takes addresses on the device, leaves an int32 at {@code status} that is 0
     * unless the matrix defeats it, and works in {@code scratch} if that is enough, or else in memory from the pool.
     */
    public final class Session implements AutoCloseable {
        private final GpuStream stream;
        private final long handle;
        private final long params;

        private Session(GpuStream stream) {
            this.stream = stream;
            handle = created(create);
            params = created(createParams);
            call(setStream, handle, Pointers.addressOf(stream.handle));
        }

        private long created(Library.Function creator) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment created = arena.allocate(JAVA_LONG);
                call(creator, created);
                return created.get(JAVA_LONG, 0);
            }
        }

        public void cholesky(long n, long a, DeviceMemory scratch, long status) {
            List<Object> operands = List.of(LOWER, n, REAL, a, n);
            run(potrf, operands, operands, scratch, status);
        }

        /** Leaves L and U in a, and n int64 pivots. */
        public void lu(long n, long a, long pivots, DeviceMemory scratch, long status) {
            run(getrf, List.of(n, n, REAL, a, n), List.of(n, n, REAL, a, n, pivots), scratch, status);
        }

        /** Overwrites b with the solutions, from what {@link #lu} left. Its status is always 0. */
        public void solve(long n, long sides, long lu, long pivots, long b, long status) {
            call(getrs, handle, params, cublasOperation.CUBLAS_OP_N, n, sides, REAL, lu, n, pivots, REAL, b, n, status);
        }

        public void eigh(long n, long a, long values, DeviceMemory scratch, long status) {
            List<Object> operands = List.of(WITH_VECTORS, LOWER, n, REAL, a, n, REAL, values);
            run(syevd, operands, operands, scratch, status);
        }

        /**
         * The SVD by way of the polar decomposition, which is several times as fast as {@link #svd}, and gives v, not vh.
         * It perturbs a matrix that is nearly singular, by as much as 1e-6 of its norm, and fails on some singular ones.
         *
         * @return whether it reports neither
         */
        public boolean polarSvd(long m, long n, long a, long u, long s, long v, DeviceMemory scratch, long status) {
            List<Object> operands = List.of(WITH_VECTORS, ECONOMY, m, n, REAL, a, m, REAL, s, REAL, u, m, REAL, v, n);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment perturbation = arena.allocate(JAVA_DOUBLE);
                int outcome = attempt(gesvdp, operands, operands, scratch, status, perturbation);
                stream.synchronize();
                if (outcome == EXECUTION_FAILED) {
                    return false;
                }
                check(gesvdp.work, outcome);
                return perturbation.get(JAVA_DOUBLE, 0) == 0;
            }
        }

        public void svd(long m, long n, long a, long u, long s, long vh, DeviceMemory scratch, long status) {
            List<Object> operands = List.of(REDUCED, REDUCED, m, n, REAL, a, m, REAL, s, REAL, u, m, REAL, vh, n);
            run(gesvd, operands, operands, scratch, status);
        }

        /** Leaves r in the upper triangle, and q as reflectors below it and in {@code taus}. */
        public void qr(long m, long n, long a, long leading, long taus, DeviceMemory scratch, long status) {
            List<Object> operands = List.of(m, n, REAL, a, leading, REAL, taus);
            run(geqrf, operands, operands, scratch, status);
        }

        /** Overwrites what {@link #qr} left with the n columns of q. */
        public void formQ(int m, int n, long a, int leading, long taus, DeviceMemory scratch, long status) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment size = arena.allocate(JAVA_INT);
                call(orgqr.sizes, handle, m, n, n, a, leading, taus, size);
                int words = size.get(JAVA_INT, 0);
                int outcome = inScratch(
                        (long) words * Double.BYTES,
                        scratch,
                        address -> orgqr.work.call(handle, m, n, n, a, leading, taus, address, words, status));
                check(orgqr.work, outcome);
            }
        }

        private void run(
                Routine routine, List<Object> forSizes, List<Object> forWork, DeviceMemory scratch, long status) {
            check(routine.work, attempt(routine, forSizes, forWork, scratch, status));
        }

        /** Runs a routine, and gives the library's status. */
        private int attempt(
                Routine routine, List<Object> forSizes, List<Object> forWork, DeviceMemory scratch, Object... outputs) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment sizes = arena.allocate(JAVA_LONG, 2);
                call(routine.sizes, around(forSizes, sizes, sizes.asSlice(Long.BYTES)));
                long deviceBytes = sizes.getAtIndex(JAVA_LONG, 0);
                long hostBytes = sizes.getAtIndex(JAVA_LONG, 1);
                MemorySegment host = arena.allocate(hostBytes, 64);
                int outcome = inScratch(deviceBytes, scratch, address -> {
                    List<Object> rest = joined(List.of(address, deviceBytes, host, hostBytes), List.of(outputs));
                    return routine.work.call(around(forWork, rest.toArray()));
                });
                if (hostBytes > 0) {
                    stream.synchronize(); // the stream may still be copying to or from the host's scratch
                }
                return outcome;
            }
        }

        private int inScratch(long bytes, DeviceMemory scratch, LongToIntFunction work) {
            if (bytes <= scratch.bytes()) {
                return work.applyAsInt(scratch.address());
            }
            DeviceMemory larger = stream.allocate(bytes);
            try {
                return work.applyAsInt(larger.address());
            } finally {
                stream.free(larger);
            }
        }

        /** Every routine takes the handles, its operands, the type to compute in, and then the rest. */
        private Object[] around(List<Object> operands, Object... rest) {
            return Stream.of(List.of(handle, params), operands, List.of(REAL), List.of(rest))
                    .flatMap(List::stream)
                    .toArray();
        }

        private void call(Library.Function function, Object... arguments) {
            check(function, function.call(arguments));
        }

        private void check(Library.Function function, int status) {
            if (status == SUCCESS) {
                return;
            }
            // cuSOLVER has no status for a lost device; the driver does.
            stream.synchronize();
            throw status == ALLOC_FAILED
                    ? Status.outOfMemory(function.name())
                    : new IllegalStateException(function.name() + " failed with status " + status);
        }

        @Override
        public void close() {
            destroyParams.call(params);
            destroy.call(handle);
        }
    }
}
