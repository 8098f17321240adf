package io.warpline.backend.cuda.kernel.fourier;

import io.warpline.backend.cuda.driver.Cufft;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Fft;
import io.warpline.primitive.Hints;

/** Hands rows to cuFFT, in slabs that bound its work area. A job cannot stop inside the transform of one row. */
public final class CufftKernel {
    public static final String NAME = "cufft";

    /** The complex numbers in the work area of a slab, unless one row needs more. */
    private static final long WORK_ELEMENTS = 1 << 25;

    /** The most work area for each element, by cuFFT's manual. It is for the lengths that need Bluestein's method. */
    private static final int MOST_WORK_PER_ELEMENT = 8;

    private static final int SLABS_PER_PAUSE = 16;

    private CufftKernel() {}

    public static CudaKernel of(Fft fft, Hints hints) {
        if (hints.block() != null) {
            throw Refusals.block("cuFFT chooses its own block sizes; leave block out.");
        }
        long n = fft.n();
        long rowBytes = 2 * n * fft.dtype().bytes();
        // An estimate, since cuFFT tells only a caller with a context.
        long workPerElement = hasOnlySmallFactors(n) ? 1 : MOST_WORK_PER_ELEMENT;
        long slabRows = Math.clamp(WORK_ELEMENTS / (workPerElement * n), 1, fft.rows());
        WorkspaceLayout workspace = new WorkspaceLayout();
        Region scratch = workspace.take(slabRows * rowBytes * workPerElement);

        return CudaKernel.of(Outline.of(NAME).withWorkspace(workspace), (launcher, bindings) -> {
            for (long first = 0; first < fft.rows(); first += slabRows) {
                if (first > 0 && first % (SLABS_PER_PAUSE * slabRows) == 0) {
                    Slabs.pause(launcher, bindings);
                }
                Cufft.Batch batch = new Cufft.Batch(fft.dtype(), Math.min(slabRows, fft.rows() - first), n);
                long input = bindings.address(fft.input()) + first * rowBytes;
                long output = bindings.address(fft.output()) + first * rowBytes;
                launcher.fourier().transform(batch, fft.inverse(), input, output, scratch.memory(bindings));
            }
        });
    }

    /** Whether a length is a product of the radices that cuFFT has its best kernels for. */
    private static boolean hasOnlySmallFactors(long n) {
        long rest = n;
        for (int radix : new int[] {2, 3, 5, 7}) {
            while (rest % radix == 0) {
                rest /= radix;
            }
        }
        return rest == 1;
    }
}
