package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.matmul.PortableChoice;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Matmul;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A 32-bit integer product on Hopper's int8 tensor cores. docs/reference/matmul.md has the method and the rule for auto. */
public final class SplitI8Matmul implements CudaKernel {
    public static final String NAME = "split_i8";

    private static final Set<DType> RESULTS = Set.of(DType.INT32, DType.UINT32);
    private static final int TILE_COLUMNS = 256;
    private static final int K_BLOCK = 128;
    /** The workspace opens with the widths of a and b, an int32 each; the panels follow, aligned. */
    private static final int HEADER_BYTES = 1024;

    private final Matmul product;
    private final HopperLoop loop;
    private final SplitOperand a;
    private final SplitOperand b;
    private final KernelVariant digits;

    private static HopperLoop loop(Matmul product, Target target) {
        return new HopperLoop(NAME, product, target, TILE_COLUMNS, K_BLOCK);
    }

    private static Optional<String> whyNot(Matmul product, Target target) {
        if (!RESULTS.contains(product.output().dtype())) {
            return Optional.of(("the kernel split_i8 takes int32 or uint32, or else int8, uint8 or int16 with"
                            + " outputDtype=int32, not a product that gives %s")
                    .formatted(product.output().dtype()));
        }
        return loop(product, target).whyNot();
    }

    /** Whether it is expected to beat the portable kernels on full-range values, by times fitted on an H100. */
    public static boolean pays(Matmul product, Target target) {
        if (whyNot(product, target).isPresent()) {
            return false;
        }
        HopperLoop loop = loop(product, target);
        int digitProducts = switch (product.a().dtype().bytes()) {
            case 1 -> 1;
            case 2 -> 4;
            default -> 10;
        };
        double microseconds =
                10 + 2e-6 * loop.operandElements() + loop.waves() * (8 + 0.6 * digitProducts * loop.kBlocks());
        return loop.hasModestWorkspace() && microseconds < PortableChoice.microseconds(product, target);
    }

    public SplitI8Matmul(Matmul product, Hints hints, Target target) {
        whyNot(product, target).ifPresent(why -> {
            throw Refusals.kernel(why + "; use auto.");
        });
        this.product = product;
        loop = loop(product, target);
        loop.checkBlock(hints);
        a = SplitOperand.rowsOfA(product);
        b = SplitOperand.columnsOfB(product);
        // Modulo 2^32, a uint32 is the int32 with the same bits.
        DType element =
                product.a().dtype() == DType.UINT32 ? DType.INT32 : product.a().dtype();
        digits = new KernelVariant(
                "split", "i8_digits", new Defines(Map.of("ELEMENT", element)), SplitOperand.PATCH_THREADS);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return Optional.of(loop.geometry());
    }

    @Override
    public long workspaceBytes() {
        return bPanelsOffset() + loop.panelBytes(b, TILE_COLUMNS);
    }

    private long bPanelsOffset() {
        return HEADER_BYTES + loop.panelBytes(a, HopperLoop.TILE_ROWS);
    }

    @Override
    public List<KernelVariant> variants() {
        return List.of(loop.variant(), digits);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        launcher.zero(bindings.workspace().slice(0, 2 * Integer.BYTES));
        passes(bindings).forEach(it -> it.run(launcher));
        return this;
    }

    List<Launch> passes(Bindings bindings) {
        long widths = bindings.workspace().address();
        long aPanels = widths + HEADER_BYTES;
        long bPanels = widths + bPanelsOffset();
        return List.of(
                split(bindings, a, aPanels, HopperLoop.TILE_ROWS, widths),
                split(bindings, b, bPanels, TILE_COLUMNS, widths + Integer.BYTES),
                loop.launch(List.of(
                        aPanels,
                        a.matrices(),
                        bPanels,
                        b.matrices(),
                        bindings.address(product.output()),
                        Math.toIntExact(product.batch()),
                        a.lines(),
                        b.lines(),
                        a.k(),
                        (int) product.alpha().bits(),
                        (int) product.beta().bits(),
                        product.a().dtype().bytes(),
                        widths)));
    }

    private Launch split(Bindings bindings, SplitOperand x, long panels, int tileLines, long width) {
        return Launch.of(
                digits,
                x.patches(),
                List.of(
                        bindings.address(x.view()),
                        x.matrixStride(),
                        x.lineStride(),
                        x.kStride(),
                        x.matrices(),
                        x.lines(),
                        x.k(),
                        panels,
                        tileLines,
                        width));
    }
}
