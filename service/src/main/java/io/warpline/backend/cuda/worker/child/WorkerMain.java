package io.warpline.backend.cuda.worker.child;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.backend.cuda.driver.Library;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/**
 * The program of a worker process. It reads requests from standard input until that ends, and replies on what was its standard
 * output before that was diverted. Its one argument is the driver's file.
 */
public final class WorkerMain {
    private static final int STDOUT = 1;
    private static final int STDERR = 2;

    private final Library libc = new Library("libc", Linker.nativeLinker().defaultLookup());
    private final int replies = libc.call("dup", STDOUT);
    private final CapturedOutput printed = new CapturedOutput(libc, STDOUT);
    private final CapturedOutput errors = new CapturedOutput(libc, STDERR);
    private final DriverCalls driver;
    private final Session session;

    private WorkerMain(Library library) {
        driver = new DriverCalls(library);
        session = new Session(driver, printed);
    }

    public static void main(String[] arguments) throws IOException {
        new WorkerMain(new Library(arguments[0], SymbolLookup.libraryLookup(arguments[0], Arena.global()))).serve();
    }

    private void serve() throws IOException {
        DataInputStream requests = new DataInputStream(System.in);
        try {
            while (true) {
                send(answer(Request.readFrom(requests)));
            }
        } catch (EOFException _) {
            session.close();
        }
    }

    private Reply answer(Request request) {
        try {
            return session.perform(request);
        } catch (DriverCalls.Failure failure) {
            return new Reply.Failed(
                    failure.call, failure.status, driver.errorName(failure.status), printed.take(), errors.take());
        }
    }

    private void send(Reply reply) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        reply.writeTo(new DataOutputStream(bytes));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment left = arena.allocateFrom(JAVA_BYTE, bytes.toByteArray());
            while (left.byteSize() > 0) {
                int written = libc.call("write", replies, left, left.byteSize());
                if (written < 0) {
                    throw new IOException("the service no longer reads replies");
                }
                left = left.asSlice(written);
            }
        }
    }
}
