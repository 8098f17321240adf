package io.warpline.backend.cuda.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.Installed;
import io.warpline.backend.cuda.TestNvrtc;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the stand-ins for NVIDIA's driver and sanitizer, with which a service has a {@code cuda:0} on any machine. A process can
 * load only one driver, so the service must be a process of its own.
 */
public final class StandInGpu {
    static final Path SOURCES = Path.of("src/test/resources/stand-in").toAbsolutePath();

    private StandInGpu() {}

    /** Builds the driver under a folder, and gives the settings that make a service use it. It skips without gcc or NVRTC. */
    public static List<String> settings(Path folder) throws IOException, InterruptedException {
        TestNvrtc.openOrSkip();
        Path libraries = Files.createDirectories(folder.resolve("stand-in-lib"));
        gcc(libraries.resolve("libcuda.so.1"), "-shared -fPIC -pthread -Wl,-soname,libcuda.so.1 libcuda.c kernels.c");
        String path = Stream.concat(Stream.of(libraries), TestNvrtc.libraryPath().stream())
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        return List.of(
                "--warpline.cuda.library-path=" + path, "--warpline.cuda.cublas=none", "--warpline.warm-up=false");
    }

    /** Builds the sanitizer under a folder, and gives the environment in which a service finds it and can run loops. */
    public static Map<String, String> environment(Path folder) throws IOException, InterruptedException {
        Path programs = Files.createDirectories(folder.resolve("stand-in-bin"));
        gcc(programs.resolve("compute-sanitizer"), "sanitizer.c");
        return Map.of("PATH", programs + File.pathSeparator + System.getenv("PATH"), "STAND_IN_LOOPS", "1");
    }

    private static void gcc(Path output, String arguments) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(Installed.require("gcc").toString(), "-O2", "-o", output.toString()));
        command.addAll(List.of(arguments.split(" ")));
        Process gcc = new ProcessBuilder(command)
                .directory(SOURCES.toFile())
                .redirectErrorStream(true)
                .start();
        String log = new String(gcc.getInputStream().readAllBytes(), UTF_8);
        assertThat(gcc.waitFor()).as(log).isZero();
    }
}
