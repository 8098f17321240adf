package io.warpline.backend.cuda;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.compile.Source;
import io.warpline.backend.cuda.driver.Blas;
import io.warpline.backend.cuda.driver.Cusolver;
import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.driver.Version;
import java.nio.file.Path;
import java.util.List;

/**
 * Loads CUDA's libraries as the service does, and compiles a kernel. It needs no driver, and no library of the tests,
 * since .ci/container runs it inside the image.
 */
final class CudaLibrariesCheck {
    private static final Version DRIVER = new Version(12, 9);
    private static final Version H100 = new Version(9, 0);

    private CudaLibrariesCheck() {}

    public static void main(String[] arguments) {
        var libraries = new Libraries(List.of(Path.of(System.getenv("WARPLINE_CUDA_LIBRARY_PATH"))));
        System.out.println("JCublas loads, on " + Blas.throughJCublas(libraries).location());
        Cusolver.open(libraries, DRIVER);
        System.out.println("cuSOLVER loads");

        Nvrtc nvrtc = Nvrtc.open(libraries, DRIVER);
        var program = new Program("hello", "thread_map", Defines.NONE, 32);
        int bytes = Source.of(program, H100).compile(nvrtc).cubin().length;
        if (bytes == 0) {
            throw new IllegalStateException("NVRTC gave no cubin");
        }
        System.out.println("NVRTC " + nvrtc.version() + " compiles " + program.file() + " to " + bytes + " bytes");
    }
}
