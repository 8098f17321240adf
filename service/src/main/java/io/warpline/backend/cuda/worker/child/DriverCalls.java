package io.warpline.backend.cuda.worker.child;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.cuda.driver.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/** Calls the CUDA driver from a worker's one thread, and checks each status. Arguments are as for {@link Library#call}. */
final class DriverCalls {
    static final class Failure extends RuntimeException {
        final String call;
        final int status;

        private Failure(String call, int status) {
            super(call, null, false, false);
            this.call = call;
            this.status = status;
        }
    }

    private static final MemoryLayout IPC_HANDLE =
            MemoryLayout.structLayout(MemoryLayout.sequenceLayout(64, JAVA_BYTE));
    private static final int IPC_LAZY_ENABLE_PEER_ACCESS = 1;

    private final Library library;
    private final Library.Function openHandle;
    private final MemorySegment result = Arena.global().allocate(JAVA_LONG);

    DriverCalls(Library library) {
        this.library = library;
        this.openHandle = library.bind("cuIpcOpenMemHandle_v2", ADDRESS, IPC_HANDLE, JAVA_INT);
    }

    void call(String function, Object... arguments) {
        check(function, library.call(function, arguments));
    }

    /** Calls a function whose first parameter receives a handle or an address, and gives that. */
    long getLong(String function, Object... rest) {
        return get(function, rest).get(JAVA_LONG, 0);
    }

    int getInt(String function, Object... rest) {
        return get(function, rest).get(JAVA_INT, 0);
    }

    private MemorySegment get(String function, Object[] rest) {
        Object[] arguments = new Object[rest.length + 1];
        arguments[0] = result;
        System.arraycopy(rest, 0, arguments, 1, rest.length);
        call(function, arguments);
        return result;
    }

    /** Maps another process's memory, and gives its address. The handle is a struct that is passed by value. */
    long openExported(MemorySegment handle) {
        check(openHandle.name(), openHandle.call(result, handle, IPC_LAZY_ENABLE_PEER_ACCESS));
        return result.get(JAVA_LONG, 0);
    }

    String errorName(int status) {
        return library.call("cuGetErrorName", status, result) == 0
                ? result.get(ADDRESS, 0).reinterpret(Integer.MAX_VALUE).getString(0)
                : "an unknown error";
    }

    private static void check(String function, int status) {
        if (status != 0) {
            throw new Failure(function, status);
        }
    }
}
