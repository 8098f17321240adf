package io.warpline.backend.cuda.sandbox;

import io.warpline.backend.ChildJvm;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A process that {@link Sandbox} started. When it ends, its descendants are killed and its files are deleted. */
public final class SandboxedProcess implements AutoCloseable {
    private final Process process;
    private final Path scratch;
    private final CompletableFuture<Integer> exit;

    SandboxedProcess(Process process, ChildJvm files, Path scratch) {
        this.process = process;
        this.scratch = scratch;
        this.exit = process.onExit().thenApply(ended -> {
            killGroup();
            files.close();
            return ended.exitValue();
        });
    }

    public long pid() {
        return process.pid();
    }

    public OutputStream stdin() {
        return process.getOutputStream();
    }

    public InputStream stdout() {
        return process.getInputStream();
    }

    /** This also says why the process could not start. The process blocks if much of it is left unread. */
    public InputStream stderr() {
        return process.getErrorStream();
    }

    /** The folder of {@link Child#scratch}. Nothing there can be trusted, and any name may be a link. */
    public Path scratch() {
        return scratch;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Gives the exit status, once the process has ended and its files are gone. */
    public CompletableFuture<Integer> onExit() {
        return exit.copy();
    }

    /** Kills it and its descendants without waiting. Any thread may call this. What they have written can still be read. */
    public void kill() {
        if (process.isAlive()) {
            killGroup();
            process.toHandle().destroyForcibly(); // It may be too young to have a group.
        }
    }

    private void killGroup() {
        Linux.attempt(Syscall.KILL, -process.pid(), Linux.SIGKILL);
    }

    /** Kills it, and waits until it has ended. */
    @Override
    public void close() {
        kill();
        exit.join();
    }
}
