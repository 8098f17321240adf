package io.warpline.backend.cuda.kernel.split;

import static io.warpline.backend.cuda.kernel.split.SplitFindings.MANY_FAIL;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.REFUSED;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.TF32_OVERFLOWS;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.split.HopperLoop.Parts;
import io.warpline.backend.cuda.launch.CostModel;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A float32 product on Hopper's tensor cores, from operands that are split into two float16 or two TF32 parts.
 * docs/reference/matmul.md has the method and the error bound.
 */
public final class SplitFloatMatmul implements CudaKernel {
    public static final String F16 = "split_f16";
    public static final String TF32 = "split_tf32";

    /** The error bound, which grows with k, needs this much room for the split's fixed losses. */
    private static final int MIN_K = 64;
    /** The least k of the shapes that the cost model was fitted to. */
    private static final int MIN_AUTO_K = 128;

    /** Balancing may not help, so it is tried only where a float16 product would be this much faster than a TF32 one. */
    private static final double MIN_GAIN_OF_BALANCING = 1.6;

    private final HopperLoop loop;
    private final SplitFloatWorkspace workspace;
    private final Outline outline;
    /** Present for auto, which may hand the product over. A kernel that was asked for by name serves or refuses. */
    private final Optional<CudaKernel> fallback;

    /** The kernel {@link #F16} or {@link #TF32}, as asked for by name. */
    public static SplitFloatMatmul named(String name, Matmul product, Hints hints, Target target) {
        HopperLoop loop = new HopperLoop(name.equals(F16) ? Parts.F16 : Parts.TF32, product, target);
        whyNot(loop).ifPresent(why -> {
            throw Refusals.kernel(why + "; use auto.");
        });
        loop.grid().requireBlock(name, hints);
        return new SplitFloatMatmul(loop, Optional.empty());
    }

    /** Takes the way that suits the values, for a product that {@link #pays}. */
    public static SplitFloatMatmul auto(Matmul product, Target target, CudaKernel fallback) {
        return new SplitFloatMatmul(new HopperLoop(Parts.F16, product, target), Optional.of(fallback));
    }

    /** Whether the float16 product is expected to beat SGEMM at its best. */
    public static boolean pays(Matmul product, Target target) {
        HopperLoop loop = new HopperLoop(Parts.F16, product, target);
        return product.precision() == Matmul.Precision.DEFAULT
                && product.k() >= MIN_AUTO_K
                && whyNot(loop).isEmpty()
                && loop.hasModestWorkspace()
                && loop.microseconds(target.costs().splitF16(), 1) < sgemmMicroseconds(product, target);
    }

    private static double sgemmMicroseconds(Matmul product, Target target) {
        return 2.0
                * product.batch()
                * product.m()
                * product.n()
                * product.k()
                / target.costs().sgemmRate();
    }

    private static Optional<String> whyNot(HopperLoop loop) {
        Matmul product = loop.product();
        String kernel = "the kernel " + loop.parts().kernel;
        if (product.a().dtype() != DType.FLOAT32) {
            return Optional.of(kernel + " takes float32, not " + product.a().dtype());
        }
        if (product.precision() == Matmul.Precision.STRICT) {
            return Optional.of(kernel + " does not use the IEEE arithmetic of precision=strict");
        }
        if (product.k() < MIN_K) {
            return Optional.of("%s keeps the error bound only where k is at least %d, not %d"
                    .formatted(kernel, MIN_K, product.k()));
        }
        if (!Double.isFinite(product.alpha().asDouble())) {
            return Optional.of(kernel + " needs a finite alpha");
        }
        return loop.whyNot();
    }

    private SplitFloatMatmul(HopperLoop loop, Optional<CudaKernel> fallback) {
        this.loop = loop;
        this.fallback = fallback;
        workspace = new SplitFloatWorkspace(loop);
        Outline main = Outline.of(loop.parts().kernel, loop.grid());
        List<KernelVariant> variants = new ArrayList<>(
                List.of(grid(Parts.F16).variant(), grid(Parts.TF32).variant()));
        variants.addAll(SplitFloatRun.PASSES);
        variants.addAll(workspace.a.variants());
        variants.addAll(workspace.b.variants());
        fallback.ifPresent(it -> variants.addAll(it.variants()));
        long bytes = Math.max(
                workspace.layout.bytes(),
                fallback.map(CudaKernel::workspaceBytes).orElse(0L));
        outline = new Outline(main.name(), main.geometry(), List.copyOf(variants), bytes);
    }

    /** The same product as {@code f16}, named {@link #TF32} because those parts served it. */
    private SplitFloatMatmul(SplitFloatMatmul f16) {
        loop = new HopperLoop(Parts.TF32, f16.loop.product(), f16.loop.target());
        fallback = Optional.empty();
        workspace = f16.workspace;
        outline = new Outline(TF32, f16.geometry(), f16.variants(), f16.workspaceBytes());
    }

    private Grid grid(Parts parts) {
        return new HopperLoop(parts, loop.product(), loop.target()).grid();
    }

    @Override
    public Outline outline() {
        return outline;
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        SplitFloatRun run = new SplitFloatRun(loop.product(), loop.target(), workspace, launcher, bindings);
        CudaKernel ran = this;
        if (loop.parts() == Parts.TF32) {
            if (run.findings().any(REFUSED | TF32_OVERFLOWS)) {
                throw refusal();
            }
            run.multiplyTf32();
        } else if (!run.tryF16(REFUSED | MANY_FAIL)) {
            CostModel costs = loop.target().costs();
            double f16 = loop.microseconds(costs.splitF16(), 1);
            double tf32 = loop.microseconds(costs.splitTf32(), 1);
            if (run.findings().any(REFUSED)
                    || (fallback.isPresent() && sgemmMicroseconds(loop.product(), loop.target()) < tf32)) {
                return fallback.orElseThrow(this::refusal).run(launcher, bindings);
            }
            ran = multiplyWideValues(run, MIN_GAIN_OF_BALANCING * f16 < tf32);
        }
        run.addInfinities();
        return ran;
    }

    /** Serves operands on which float16 parts, as they were split, would fail for many elements. */
    private CudaKernel multiplyWideValues(SplitFloatRun run, boolean balancingPays) {
        if (fallback.isEmpty()) { // The caller asked for float16 parts, however many elements must be repaired.
            run.balance();
            run.tryF16(0);
            return this;
        }
        if (balancingPays && run.balance() && run.tryF16(MANY_FAIL)) {
            return this;
        }
        run.multiplyTf32();
        return new SplitFloatMatmul(this);
    }

    private Problem refusal() {
        return Refusals.kernel("the kernel " + name() + " cannot keep the error bound on these values: they hold many"
                + " infinities, or come too near to float32's largest value for their range; use auto.");
    }
}
