package io.warpline.backend.cuda.worker;

import io.warpline.backend.cuda.sandbox.Child;
import io.warpline.backend.cuda.sandbox.Permission;
import io.warpline.backend.cuda.worker.child.WorkerMain;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Describes a worker process to the sandbox, with all that the CUDA driver needs to reach. */
final class WorkerCommand {
    private static final List<Path> READ = Stream.of(
                    "/sys",
                    "/proc/self",
                    "/proc/driver",
                    "/proc/sys",
                    "/proc/cpuinfo",
                    "/proc/devices",
                    "/proc/filesystems",
                    "/proc/meminfo",
                    "/proc/modules")
            .map(Path::of)
            .toList();

    /** The driver names its threads through this folder, and does not start if it cannot. */
    private static final Path THREADS = Path.of("/proc/self/task");

    /** With these the worker numbers the GPUs as the service does. */
    private static final List<String> INHERITED = List.of("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER");

    private WorkerCommand() {}

    static Child of(Path driver) {
        Path folder = driver.resolveSibling("");
        Child child = new Child(WorkerMain.class)
                .arguments(List.of(driver.toString()))
                .libraries(List.of(folder))
                .read(READ)
                .write(Stream.concat(gpuDevices(), Stream.of(THREADS)).toList())
                .permit(Permission.UNIX_SOCKETS)
                .environment("LD_LIBRARY_PATH", folder.toString())
                .environment("CUDA_CACHE_DISABLE", "1");
        for (String name : INHERITED) {
            String value = System.getenv(name);
            if (value != null) {
                child.environment(name, value);
            }
        }
        return child;
    }

    /** WSL has the GPU at /dev/dxg. */
    private static Stream<Path> gpuDevices() {
        return Stream.ofNullable(
                        new File("/dev").listFiles((_, name) -> name.startsWith("nvidia") || name.equals("dxg")))
                .flatMap(Stream::of)
                .map(File::toPath);
    }
}
