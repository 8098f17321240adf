package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A shared library that stays loaded until the process ends.
 *
 * @param location its path, or its bare name if the system's loader found it
 * @param called the functions that {@link #call} has bound so far
 */
public record Library(String location, SymbolLookup symbols, Map<String, Function> called) {
    public Library(String location, SymbolLookup symbols) {
        this(location, symbols, new ConcurrentHashMap<>());
    }

    /** A C function that returns a status, as nearly all of NVIDIA's do. */
    public record Function(String name, MethodHandle spread) {
        public int call(Object... arguments) {
            try {
                return (int) spread.invokeExact(arguments);
            } catch (Throwable mismatch) {
                throw new IllegalStateException("could not call " + name, mismatch);
            }
        }
    }

    boolean has(String name) {
        return symbols.find(name).isPresent();
    }

    MemorySegment require(String name) {
        return symbols.find(name).orElseThrow(() -> new Unavailable(location + " is too old to have " + name));
    }

    /** The file that defines a symbol, as the loader reports it. */
    Path fileOf(String symbol) {
        Library libc = new Library("libc", Linker.nativeLinker().defaultLookup());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(ADDRESS, 4); // A Dl_info, which starts with the file's name.
            if (libc.call("dladdr", require(symbol), info) == 0) {
                throw new Unavailable("the file of " + location + " is not known");
            }
            return Path.of(info.get(ADDRESS, 0).reinterpret(Integer.MAX_VALUE).getString(0));
        }
    }

    public Function bind(String name, MemoryLayout... parameters) {
        MethodHandle handle =
                Linker.nativeLinker().downcallHandle(require(name), FunctionDescriptor.of(JAVA_INT, parameters));
        return new Function(name, handle.asSpreader(Object[].class, parameters.length));
    }

    /**
     * Calls a function, and gives its status. Its C signature follows from the arguments, so each must have exactly its
     * parameter's width. A handle or a device's pointer is a {@code long}.
     */
    public int call(String name, Object... arguments) {
        return called.computeIfAbsent(name, _ -> bind(name, layoutsOf(arguments)))
                .call(arguments);
    }

    private static MemoryLayout[] layoutsOf(Object[] arguments) {
        return Arrays.stream(arguments)
                .map(argument -> switch (argument) {
                    case Byte _ -> JAVA_BYTE;
                    case Integer _ -> JAVA_INT;
                    case Long _ -> JAVA_LONG;
                    case MemorySegment _ -> ADDRESS;
                    default -> throw new IllegalArgumentException("C has no type for " + argument.getClass());
                })
                .toArray(MemoryLayout[]::new);
    }
}
