package io.warpline.backend.cuda.kernel.split;

import static io.warpline.backend.cuda.kernel.split.SplitFindings.MANY_FAIL;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.REFUSED;
import static io.warpline.backend.cuda.kernel.split.SplitFindings.TF32_OVERFLOWS;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A float32 product on Hopper's tensor cores, from operands that are split into two float16 or two TF32 parts.
 * docs/reference/matmul.md has the method and the error bound.
 */
public final class SplitFloatMatmul implements CudaKernel {
    public static final String F16 = "split_f16";
    public static final String TF32 = "split_tf32";

    /** The error bound, which grows with k, needs this much room for the split's fixed losses. */
    private static final int MIN_K = 64;
    /** The least k of the shapes that {@link SplitFloatCost} was fitted to. */
    private static final int MIN_AUTO_K = 128;

    private final HopperLoop loop;
    private final SplitFloatPasses passes;
    private final SplitFloatCost cost;
    /** Present for auto, which may hand the product over. A kernel that was asked for by name serves or refuses. */
    private final Optional<CudaKernel> fallback;

    /** The kernel {@link #F16} or {@link #TF32}, as asked for by name. */
    public static SplitFloatMatmul named(String name, Matmul product, Hints hints, Target target) {
        HopperLoop loop = loop(name, product, target);
        whyNot(loop).ifPresent(why -> {
            throw Refusals.kernel(why + "; use auto.");
        });
        loop.checkBlock(hints);
        return new SplitFloatMatmul(loop, Optional.empty());
    }

    /** Takes the way that suits the values, for a product that {@link #pays}. */
    public static SplitFloatMatmul auto(Matmul product, Target target, CudaKernel fallback) {
        return new SplitFloatMatmul(loop(F16, product, target), Optional.of(fallback));
    }

    /** Whether the float16 product is expected to beat SGEMM at its best. */
    public static boolean pays(Matmul product, Target target) {
        HopperLoop loop = loop(F16, product, target);
        if (product.precision() != Matmul.Precision.DEFAULT
                || product.k() < MIN_AUTO_K
                || whyNot(loop).isPresent()) {
            return false;
        }
        SplitFloatCost cost = SplitFloatCost.of(loop);
        return loop.hasModestWorkspace() && cost.f16() < cost.sgemm();
    }

    private static HopperLoop loop(String name, Matmul product, Target target) {
        return new HopperLoop(name, product, target, SplitForm.TILE_LINES, SplitForm.K_BLOCK);
    }

    private static Optional<String> whyNot(HopperLoop loop) {
        Matmul product = loop.product();
        String kernel = "the kernel " + loop.name();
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
        passes = new SplitFloatPasses(loopOf(F16), loopOf(TF32));
        cost = SplitFloatCost.of(loop);
    }

    private HopperLoop loopOf(String name) {
        return loop(name, loop.product(), loop.target());
    }

    @Override
    public String name() {
        return loop.name();
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return Optional.of(loop.geometry());
    }

    @Override
    public long workspaceBytes() {
        return Math.max(
                passes.layout.bytes, fallback.map(CudaKernel::workspaceBytes).orElse(0L));
    }

    @Override
    public List<KernelVariant> variants() {
        return Stream.concat(passes.variants().stream(), fallback.stream().flatMap(it -> it.variants().stream()))
                .toList();
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        SplitFloatRun run = new SplitFloatRun(passes, launcher, bindings);
        CudaKernel ran = this;
        if (name().equals(TF32)) {
            if (run.findings().any(REFUSED | TF32_OVERFLOWS)) {
                throw refusal();
            }
            run.multiplyTf32();
        } else if (!run.tryF16(REFUSED | MANY_FAIL)) {
            if (run.findings().any(REFUSED) || (fallback.isPresent() && cost.sgemm() < cost.tf32())) {
                return fallback.orElseThrow(this::refusal).run(launcher, bindings);
            }
            ran = multiplyWideValues(run);
        }
        run.addInfinities();
        return ran;
    }

    /** Serves operands on which float16 parts, as they were split, would fail for many elements. */
    private CudaKernel multiplyWideValues(SplitFloatRun run) {
        if (fallback.isEmpty()) { // The caller asked for float16 parts, however many elements must be repaired.
            run.balance();
            run.tryF16(0);
            return this;
        }
        if (cost.balancingPays() && run.balance() && run.tryF16(MANY_FAIL)) {
            return this;
        }
        run.multiplyTf32();
        return new SplitFloatMatmul(loopOf(TF32), Optional.empty());
    }

    private Problem refusal() {
        return Refusals.kernel("the kernel " + name() + " cannot keep the error bound on these values: they hold many"
                + " infinities, or come too near to float32's largest value for their range; use auto.");
    }
}
