package io.warpline.backend.cuda.usercode;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Turns a mangled symbol back into C++, with the C++ library's own demangler. */
final class Demangler {
    private final SymbolLookup library = SymbolLookup.libraryLookup("libstdc++.so.6", Arena.global());
    private final MethodHandle demangle = Linker.nativeLinker()
            .downcallHandle(
                    library.findOrThrow("__cxa_demangle"),
                    FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS));
    private final MethodHandle free =
            Linker.nativeLinker().downcallHandle(library.findOrThrow("free"), FunctionDescriptor.ofVoid(ADDRESS));

    /** Gives the symbol itself if it is not mangled, or is too long for the library. */
    String demangle(String symbol) {
        if (!symbol.startsWith("_Z")) {
            return symbol; // The library would take a name such as "f" for that of a type.
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment none = MemorySegment.NULL;
            MemorySegment text = (MemorySegment) demangle.invokeExact(arena.allocateFrom(symbol), none, none, none);
            if (text.address() == 0) {
                return symbol;
            }
            String demangled = text.reinterpret(Integer.MAX_VALUE).getString(0);
            free.invokeExact(text);
            return demangled;
        } catch (Throwable failure) {
            throw new IllegalStateException("could not demangle a symbol", failure);
        }
    }
}
