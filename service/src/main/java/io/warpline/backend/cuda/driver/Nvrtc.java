package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;

/** NVIDIA's run-time compiler. It needs no GPU and no driver, and any thread may call it. */
public final class Nvrtc {
    @SuppressWarnings("ArrayRecordComponent") // The caller owns the bytes, and outputs are never compared.
    public record Output(byte[] cubin, String ptx, String log) {
        /** What the driver loads: the cubin, or the PTX as a C string if NVRTC was told to stop there. */
        public byte[] image() {
            return cubin.length > 0 ? cubin : (ptx + "\0").getBytes(US_ASCII);
        }
    }

    private final Library library;
    private final Library.Function create;
    private final Library.Function compile;
    private final Library.Function logSize;
    private final Library.Function log;
    private final Library.Function cubinSize;
    private final Library.Function cubin;
    private final Library.Function ptxSize;
    private final Library.Function ptx;
    private final Library.Function destroy;
    private final CudaVersion version;

    private Nvrtc(Library library) {
        this.library = library;
        create = library.bind("nvrtcCreateProgram", ADDRESS, ADDRESS, ADDRESS, JAVA_INT, ADDRESS, ADDRESS);
        compile = library.bind("nvrtcCompileProgram", JAVA_LONG, JAVA_INT, ADDRESS);
        logSize = library.bind("nvrtcGetProgramLogSize", JAVA_LONG, ADDRESS);
        log = library.bind("nvrtcGetProgramLog", JAVA_LONG, ADDRESS);
        cubinSize = library.bind("nvrtcGetCUBINSize", JAVA_LONG, ADDRESS);
        cubin = library.bind("nvrtcGetCUBIN", JAVA_LONG, ADDRESS);
        ptxSize = library.bind("nvrtcGetPTXSize", JAVA_LONG, ADDRESS);
        ptx = library.bind("nvrtcGetPTX", JAVA_LONG, ADDRESS);
        destroy = library.bind("nvrtcDestroyProgram", ADDRESS);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(JAVA_INT);
            MemorySegment minor = arena.allocate(JAVA_INT);
            call(library.bind("nvrtcVersion", ADDRESS, ADDRESS), major, minor);
            version = new CudaVersion(major.get(JAVA_INT, 0), minor.get(JAVA_INT, 0));
        }
    }

    /**
     * Loads the newest NVRTC that suits the driver.
     *
     * @throws Unavailable if there is none whose code a driver of this version can load
     */
    public static Nvrtc open(Libraries libraries, CudaVersion driver) {
        return new Nvrtc(libraries.open(Libraries.versionsOf("libnvrtc", driver.major()), "libnvrtc-builtins"));
    }

    /**
     * Loads that one, and then one of each other major version that suits the driver, since each knows other GPUs.
     *
     * @throws Unavailable if there is none
     */
    public static List<Nvrtc> openAll(Libraries libraries, CudaVersion driver) {
        Nvrtc preferred = open(libraries, driver);
        List<Nvrtc> all = new ArrayList<>(List.of(preferred));
        for (String name : Libraries.versionsOf("libnvrtc", driver.major())) {
            if (!name.endsWith("." + preferred.version.major())) {
                try {
                    all.add(new Nvrtc(libraries.open(List.of(name), "libnvrtc-builtins")));
                } catch (Unavailable notInstalled) {
                    // Most machines have only one.
                }
            }
        }
        return List.copyOf(all);
    }

    public CudaVersion version() {
        return version;
    }

    public String location() {
        return library.location();
    }

    /** The compute capabilities that it compiles for. */
    public List<CudaVersion> architectures() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            call(library.bind("nvrtcGetNumSupportedArchs", ADDRESS), count);
            MemorySegment all = arena.allocate(JAVA_INT, count.get(JAVA_INT, 0));
            call(library.bind("nvrtcGetSupportedArchs", ADDRESS), all);
            return Arrays.stream(all.toArray(JAVA_INT))
                    .mapToObj(it -> new CudaVersion(it / 10, it % 10))
                    .toList();
        }
    }

    /**
     * Compiles one file to a cubin, or throws with the log.
     *
     * @param headers the text of each file that may be included, by the name that includes it
     */
    public Output compile(String name, String source, SortedMap<String, String> headers, List<String> options) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment holder = arena.allocate(JAVA_LONG);
            call(
                    create,
                    holder,
                    arena.allocateFrom(source),
                    arena.allocateFrom(name),
                    headers.size(),
                    strings(arena, headers.values()),
                    strings(arena, headers.keySet()));
            try {
                long program = holder.get(JAVA_LONG, 0);
                int status = compile.call(program, options.size(), strings(arena, options));
                String messages = fetch(arena, program, logSize, log).getString(0);
                if (status != 0) {
                    throw new IllegalStateException(
                            "NVRTC could not compile " + name + " (status " + status + "):\n" + messages);
                }
                return new Output(
                        fetch(arena, program, cubinSize, cubin).toArray(JAVA_BYTE),
                        fetch(arena, program, ptxSize, ptx).getString(0),
                        messages);
            } finally {
                call(destroy, holder);
            }
        }
    }

    private static MemorySegment fetch(Arena arena, long program, Library.Function size, Library.Function content) {
        MemorySegment bytes = arena.allocate(JAVA_LONG);
        call(size, program, bytes);
        MemorySegment result = arena.allocate(bytes.get(JAVA_LONG, 0));
        if (result.byteSize() > 0) {
            call(content, program, result);
        }
        return result;
    }

    private static MemorySegment strings(Arena arena, Collection<String> texts) {
        MemorySegment pointers = arena.allocate(ADDRESS, texts.size());
        int index = 0;
        for (String text : texts) {
            pointers.setAtIndex(ADDRESS, index++, arena.allocateFrom(text));
        }
        return pointers;
    }

    private static void call(Library.Function function, Object... arguments) {
        int status = function.call(arguments);
        if (status != 0) {
            throw new IllegalStateException(function.name() + " failed with status " + status);
        }
    }
}
