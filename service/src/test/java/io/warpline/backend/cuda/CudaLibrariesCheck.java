package io.warpline.backend.cuda;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelSource;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.Blas;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Cufft;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.backend.cuda.usercode.CompilerLimits;
import io.warpline.backend.cuda.usercode.ConfinedCompiler;
import io.warpline.primitive.user.KernelCode;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;

/**
 * Loads CUDA's libraries as the service does, and compiles a kernel. It needs no driver, and no library of the tests,
 * since .ci/container runs it inside the image.
 */
final class CudaLibrariesCheck {
    private static final CudaVersion DRIVER = new CudaVersion(12, 9);
    private static final CudaVersion H100 = new CudaVersion(9, 0);

    private CudaLibrariesCheck() {}

    public static void main(String[] arguments) {
        var libraryPath = List.of(Path.of(System.getenv("WARPLINE_CUDA_LIBRARY_PATH")));
        var libraries = new Libraries(libraryPath);
        System.out.println("JCublas loads, on " + Blas.throughJCublas(libraries).location());
        Cusolver.open(libraries, DRIVER);
        System.out.println("cuSOLVER loads");
        Cufft.open(libraries, DRIVER);
        System.out.println("cuFFT loads");

        Nvrtc nvrtc = Nvrtc.open(libraries, DRIVER);
        var variant = new KernelVariant("hello", "thread_map", Defines.NONE, 32);
        int bytes = KernelSource.of(variant, H100).compile(nvrtc).cubin().length;
        if (bytes == 0) {
            throw new IllegalStateException("NVRTC gave no cubin");
        }
        System.out.println("NVRTC " + nvrtc.version() + " compiles " + variant.file() + " to " + bytes + " bytes");
        compileUsersKernel(libraryPath);
    }

    /** This takes the sandbox on the bundle's runtime, and the toolkit's headers. */
    private static void compileUsersKernel(List<Path> libraryPath) {
        String source = """
                #include <cooperative_groups.h>
                #include <cuda_bf16.h>
                #include <mma.h>
                __global__ void fill(half* x) { x[cooperative_groups::this_thread_block().thread_rank()] = 1; }
                """;
        try (var compiler = new ConfinedCompiler(libraryPath, new Sandbox(List.of(), false), CompilerLimits.DEFAULT)) {
            var kernel = compiler.compile("check", new KernelCode(source, null, new TreeMap<>()), "sm_90", () -> {});
            System.out.println("A confined NVRTC compiles " + kernel.signature());
        }
    }
}
