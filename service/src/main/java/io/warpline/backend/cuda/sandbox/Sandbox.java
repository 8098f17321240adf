package io.warpline.backend.cuda.sandbox;

import io.warpline.backend.ChildJvm;
import io.warpline.backend.cuda.sandbox.ConfineMain.Option;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** Starts child JVMs that are confined from their first instruction, and that die with the service. Any thread may call it. */
public final class Sandbox {
    private static final int EOPNOTSUPP = 95;
    private static final List<String> CONFINING_JVM = List.of("-Xmx32m", "-Xint");

    /** A child is killed when the thread that started it ends, so all are started by one that never does. */
    private static final Executor PARENT = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("sandbox-parent").daemon().factory());

    private final List<Path> secrets;
    private final boolean mayRunUnconfined;
    private final IntSupplier landlockAbi;

    /**
     * Makes a sandbox, and starts nothing.
     *
     * @param secrets files and folders that no child may reach, even under a folder that it is given
     * @param mayRunUnconfined whether children run with only their limits on a host that cannot confine them
     */
    public Sandbox(List<Path> secrets, boolean mayRunUnconfined) {
        this(secrets, mayRunUnconfined, () -> Landlock.abi());
    }

    Sandbox(List<Path> secrets, boolean mayRunUnconfined, IntSupplier landlockAbi) {
        this.secrets = List.copyOf(secrets);
        this.mayRunUnconfined = mayRunUnconfined;
        this.landlockAbi = landlockAbi;
    }

    /** Why this host cannot confine a process, as a clause for an operator. It is empty if the host can. */
    public Optional<String> obstacle() {
        if (!isLinuxOnX86()) {
            return Optional.of("it is not Linux on x86-64");
        }
        int abi = landlockAbi.getAsInt();
        if (abi == -EOPNOTSUPP) {
            return Optional.of("Landlock is turned off; add landlock to the kernel's lsm= parameter");
        }
        if (abi < 1) {
            return Optional.of("it has no Landlock, which needs Linux 5.13 and a container profile that allows it");
        }
        return SeccompFilter.isSupported() ? Optional.empty() : Optional.of("it does not allow seccomp filters");
    }

    private static boolean isLinuxOnX86() {
        return "Linux".equals(System.getProperty("os.name")) && "amd64".equals(System.getProperty("os.arch"));
    }

    private boolean isConfining() {
        Optional<String> obstacle = obstacle();
        if (obstacle.isPresent() && !(mayRunUnconfined && isLinuxOnX86())) {
            throw new Problem(
                    Code.KERNEL_REFUSED,
                    "users' kernels must be confined, and this host cannot do that: " + obstacle.get() + ".");
        }
        return obstacle.isEmpty();
    }

    /**
     * Starts a child, and does not wait for its JVM. If the child cannot be confined it ends, having run none of its own code.
     *
     * @throws Problem if this host cannot confine, and children must be confined
     */
    public SandboxedProcess start(Child child) {
        boolean confining = isConfining();
        try {
            ChildJvm files = ChildJvm.unpack(List.of(ConfineMain.class, child.main), child.resources);
            try {
                Path scratch = Files.createDirectory(files.folder().resolve("scratch"));
                ProcessBuilder builder =
                        new ProcessBuilder(command(child, files, scratch, confining)).directory(new File("/"));
                builder.environment().clear();
                builder.environment().put("LANG", "C.UTF-8"); // Without it, Java reads a path as ASCII.
                if (child.scratchFileBytes > 0) {
                    builder.directory(scratch.toFile());
                    builder.environment().put("HOME", scratch.toString());
                    builder.environment().put("TMPDIR", scratch.toString());
                }
                builder.environment().putAll(child.environment);
                return new SandboxedProcess(spawn(builder), files, scratch);
            } catch (IOException | RuntimeException failure) {
                files.close();
                throw failure;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Process spawn(ProcessBuilder builder) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                return builder.start();
                            } catch (IOException e) {
                                throw new CompletionException(e);
                            }
                        },
                        PARENT)
                .join();
    }

    private List<String> command(Child child, ChildJvm files, Path scratch, boolean confining) {
        List<String> options = new ArrayList<>();
        add(options, Option.DATA_BYTES, child.dataBytes);
        add(options, Option.FILE_BYTES, child.scratchFileBytes);
        if (confining) {
            addAccess(options, child, files.folder(), scratch);
        }
        List<String> jvmOptions = new ArrayList<>(List.of("-Xmx128m", "-Djava.io.tmpdir=" + scratch));
        jvmOptions.addAll(child.jvmOptions);
        List<String> command = files.command(jvmOptions, child.main, child.arguments);
        if (!child.wrapper.isEmpty()) {
            command = Stream.concat(child.wrapper.stream(), confined(files, options, command).stream())
                    .toList();
            add(options, Option.WRAPPER, true);
            add(options, Option.PERMIT, Permission.FORK);
            add(options, Option.WRITE, "/proc");
        }
        add(options, Option.SERVICE, ProcessHandle.current().pid());
        return confined(files, options, command);
    }

    private void addAccess(List<String> options, Child child, Path classes, Path scratch) {
        add(options, Option.LANDLOCK, landlockAbi.getAsInt());
        child.permissions.forEach(permission -> add(options, Option.PERMIT, permission));
        Grants grants = new Grants(secrets);
        Stream<Path> readable = Stream.of(
                        Grants.runtime(),
                        Stream.of(classes),
                        child.libraryFolders.stream().flatMap(Grants::librariesIn),
                        child.readable.stream())
                .flatMap(paths -> paths);
        grants.withoutSecrets(readable).forEach(path -> add(options, Option.READ, path));
        grants.withoutSecrets(child.writable.stream()).forEach(path -> add(options, Option.WRITE, path));
        add(options, Option.WRITE, "/dev/null");
        if (child.scratchFileBytes > 0) {
            add(options, Option.WRITE, scratch);
        }
    }

    private static List<String> confined(ChildJvm files, List<String> options, List<String> command) {
        List<String> arguments = new ArrayList<>(options);
        arguments.add("--");
        arguments.addAll(command);
        return files.command(CONFINING_JVM, ConfineMain.class, arguments);
    }

    private static void add(List<String> options, Option option, Object value) {
        options.add(option.name());
        options.add(value.toString());
    }
}
