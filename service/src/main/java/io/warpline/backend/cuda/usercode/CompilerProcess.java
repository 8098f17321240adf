package io.warpline.backend.cuda.usercode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.warpline.backend.cuda.sandbox.Child;
import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.backend.cuda.sandbox.SandboxedProcess;
import io.warpline.backend.cuda.usercode.Protocol.Outcome;
import io.warpline.backend.cuda.usercode.Protocol.Request;
import io.warpline.problem.Problem;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** A confined process that runs {@link CompilerMain}, for one thread at a time. It can reach NVRTC and its headers, and no GPU. */
final class CompilerProcess {
    private static final int MAX_STDERR_BYTES = 4096;

    private final SandboxedProcess process;
    private final CompilerLimits limits;
    private volatile boolean killed;

    CompilerProcess(Sandbox sandbox, List<Toolchain> toolchains, CompilerLimits limits) {
        Child child = new Child(CompilerMain.class)
                .resources(StandardHeaders.resources())
                .jvmOptions("-Xss16m") // NVRTC recurses as deeply as the source nests.
                .dataBytes(limits.memoryBytes());
        toolchains.forEach(
                toolchain -> child.libraries(List.of(toolchain.folder())).read(toolchain.headers()));
        this.process = sandbox.start(child);
        this.limits = limits;
    }

    /** Compiles a source. If this throws, the process has been killed. */
    Outcome compile(Request request, Runnable checkpoint) {
        FutureTask<Outcome> exchange = new FutureTask<>(() -> exchange(request));
        Thread.ofPlatform().name("kernel-compiler").daemon().start(exchange);
        try {
            return await(exchange, checkpoint);
        } catch (RuntimeException | Error failure) {
            kill();
            throw failure;
        }
    }

    private Outcome await(FutureTask<Outcome> exchange, Runnable checkpoint) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < limits.time().toNanos()) {
            try {
                return exchange.get(CompilerPool.CHECKPOINT_MILLIS, MILLISECONDS);
            } catch (TimeoutException _) {
                checkpoint.run();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw CompilerPool.stopping();
            } catch (ExecutionException failure) {
                if (killed) {
                    throw CompilerPool.stopping();
                }
                throw failure.getCause() instanceof Problem problem
                        ? problem
                        : new IllegalStateException(failure.getCause());
            }
        }
        throw Advice.compileFailed(
                "compiling took longer than the limit of " + limits.time().toSeconds()
                        + " s; unroll less, or use fewer templates.",
                "");
    }

    private Outcome exchange(Request request) throws IOException {
        DataInputStream in = new DataInputStream(process.stdout());
        if (!send(request) || in.read() != Protocol.READY) {
            process.kill();
            throw new IOException("the compiler's process did not start: "
                    + Problem.printable(new String(process.stderr().readNBytes(MAX_STDERR_BYTES), UTF_8)));
        }
        try {
            return Protocol.readOutcome(in, request.architecture());
        } catch (IOException ended) {
            throw Advice.compileFailed(
                    "the compiler crashed, or ran out of its " + Problem.bytes(limits.memoryBytes())
                            + " of memory; make the source simpler.",
                    "");
        }
    }

    private boolean send(Request request) {
        try {
            Protocol.write(new DataOutputStream(process.stdin()), request);
            return true;
        } catch (IOException ended) {
            return false;
        }
    }

    boolean isUsable() {
        return !killed && process.isAlive();
    }

    /** Kills it without waiting. Any thread may call this. */
    void kill() {
        killed = true;
        process.kill();
    }

    /** Kills it, and waits until it and its files are gone. */
    void close() {
        kill();
        process.close();
    }
}
