package io.warpline.backend.cuda.usercode;

import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Driver;
import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.driver.Unavailable;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One installed NVRTC.
 *
 * @param folder where its library really lies
 * @param architectures what it compiles cubins for, such as {@code sm_90a}
 * @param driverReadsPtx whether this host's driver, if there is one, is new enough for its PTX
 */
record Toolchain(Path folder, int major, List<String> architectures, boolean driverReadsPtx) {
    private static final CudaVersion NO_DRIVER = new CudaVersion(Integer.MAX_VALUE, 0);
    private static final CudaVersion FIRST_WITH_FAMILIES = new CudaVersion(12, 9);

    /**
     * Finds those whose cubins the driver can load, the preferred one first. With no driver, any will do.
     *
     * @throws Problem if there is none
     */
    static List<Toolchain> installed(Libraries libraries) {
        CudaVersion driver = Driver.installedVersion(libraries).orElse(NO_DRIVER);
        try {
            return Nvrtc.openAll(libraries, driver).stream()
                    .map(nvrtc -> of(nvrtc, driver))
                    .toList();
        } catch (Unavailable missing) {
            throw new Problem(
                    Code.LIBRARY_MISSING,
                    "compiling a kernel needs NVRTC, and " + missing.why()
                            + "; install it, and name its folder in warpline.cuda.library-path.");
        }
    }

    private static Toolchain of(Nvrtc nvrtc, CudaVersion driver) {
        List<String> names = new ArrayList<>();
        for (CudaVersion capability : nvrtc.architectures()) {
            String name = "sm_" + capability.major() + capability.minor();
            names.add(name);
            if (capability.major() >= 9) {
                names.add(name + "a");
            }
            if (capability.major() >= 10 && nvrtc.version().compareTo(FIRST_WITH_FAMILIES) >= 0) {
                names.add(name + "f");
            }
        }
        try {
            Path folder = nvrtc.file().toRealPath().resolveSibling("");
            return new Toolchain(
                    folder, nvrtc.version().major(), names, nvrtc.version().compareTo(driver) <= 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Takes the first that knows an architecture.
     *
     * @throws Problem if none does
     */
    static Toolchain choose(List<Toolchain> installed, String architecture) {
        String real = real(architecture);
        return installed.stream()
                .filter(toolchain -> toolchain.architectures.contains(real))
                .min(Comparator.comparing(toolchain -> isVirtual(architecture) && !toolchain.driverReadsPtx))
                .orElseThrow(() -> Problem.invalid(
                        "architecture",
                        Problem.quote(architecture) + " is not an architecture that NVRTC knows here; use one of "
                                + String.join(", ", allArchitectures(installed)) + "."));
    }

    private static List<String> allArchitectures(List<Toolchain> installed) {
        return installed.stream()
                .flatMap(toolchain -> toolchain.architectures.stream())
                .distinct()
                .sorted(Comparator.comparingInt(name -> Integer.parseInt(name.replaceAll("\\D", ""))))
                .toList();
    }

    /** Whether the driver is to be given PTX, as for {@code compute_90}. */
    static boolean isVirtual(String architecture) {
        return architecture.startsWith("compute_");
    }

    /** What NVRTC is told. It gives the same PTX for {@code sm_90} as for {@code compute_90}, and the resources too. */
    static String real(String architecture) {
        return isVirtual(architecture) ? architecture.replace("compute_", "sm_") : architecture;
    }

    /** The folders of the toolkit's headers, if they lie beside NVRTC's. From CUDA 13, libcu++ has a folder of its own. */
    List<Path> headers() {
        Path include = folder.resolveSibling("include");
        return Files.exists(include.resolve("cuda_fp16.h")) ? List.of(include, include.resolve("cccl")) : List.of();
    }
}
