package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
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

    /**
     * The outcome of compiling.
     *
     * @param status an {@code nvrtcResult}. Unless it is zero, the output has only a log.
     * @param symbols the mangled name of each expression that was asked for
     */
    public record Attempt(int status, Output output, List<String> symbols) {}

    private final Library library;
    private final CudaVersion version;

    private Nvrtc(Library library) {
        this.library = library;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(JAVA_INT);
            MemorySegment minor = arena.allocate(JAVA_INT);
            call("nvrtcVersion", major, minor);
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

    /** The library's file, even if the system's loader found it. */
    public Path file() {
        return library.fileOf("nvrtcVersion");
    }

    /** The compute capabilities that it compiles for. */
    public List<CudaVersion> architectures() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            call("nvrtcGetNumSupportedArchs", count);
            MemorySegment all = arena.allocate(JAVA_INT, count.get(JAVA_INT, 0));
            call("nvrtcGetSupportedArchs", all);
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
        Attempt attempt = attempt(name, source, headers, options, List.of());
        if (attempt.status != 0) {
            throw new IllegalStateException(
                    "NVRTC could not compile " + name + " (status " + attempt.status + "):\n" + attempt.output.log);
        }
        return attempt.output;
    }

    /**
     * Compiles one file that may have errors.
     *
     * @param expressions kernels as C++ names them, which are instantiated if they are templates
     */
    public Attempt attempt(
            String name,
            String source,
            SortedMap<String, String> headers,
            List<String> options,
            List<String> expressions) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment holder = arena.allocate(JAVA_LONG);
            call(
                    "nvrtcCreateProgram",
                    holder,
                    arena.allocateFrom(source),
                    arena.allocateFrom(name),
                    headers.size(),
                    strings(arena, headers.values()),
                    strings(arena, headers.keySet()));
            try {
                long program = holder.get(JAVA_LONG, 0);
                for (String expression : expressions) {
                    call("nvrtcAddNameExpression", program, arena.allocateFrom(expression));
                }
                int status = library.call("nvrtcCompileProgram", program, options.size(), strings(arena, options));
                String messages = fetch(arena, program, "nvrtcGetProgramLog").getString(0);
                if (status != 0) {
                    return new Attempt(status, new Output(new byte[0], "", messages), List.of());
                }
                Output output = new Output(
                        fetch(arena, program, "nvrtcGetCUBIN").toArray(JAVA_BYTE),
                        fetch(arena, program, "nvrtcGetPTX").getString(0),
                        messages);
                return new Attempt(status, output, symbols(arena, program, expressions));
            } finally {
                call("nvrtcDestroyProgram", holder);
            }
        }
    }

    private List<String> symbols(Arena arena, long program, List<String> expressions) {
        List<String> symbols = new ArrayList<>();
        MemorySegment symbol = arena.allocate(ADDRESS);
        for (String expression : expressions) {
            call("nvrtcGetLoweredName", program, arena.allocateFrom(expression), symbol);
            symbols.add(symbol.get(ADDRESS, 0).reinterpret(Integer.MAX_VALUE).getString(0));
        }
        return symbols;
    }

    /** Reads an output of a program. Each getter has a twin that gives the size. */
    private MemorySegment fetch(Arena arena, long program, String getter) {
        MemorySegment bytes = arena.allocate(JAVA_LONG);
        call(getter + "Size", program, bytes);
        MemorySegment result = arena.allocate(bytes.get(JAVA_LONG, 0));
        if (result.byteSize() > 0) {
            call(getter, program, result);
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

    private void call(String function, Object... arguments) {
        int status = library.call(function, arguments);
        if (status != 0) {
            throw new IllegalStateException(function + " failed with status " + status);
        }
    }
}
