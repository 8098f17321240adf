package io.warpline.backend.cuda.kernel.split;

import static io.warpline.backend.cuda.kernel.split.SplitForm.THREADS;
import static io.warpline.backend.cuda.launch.Launch.join;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Refusals;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Matmul;
import java.util.ArrayList;
import java.util.List;

/** The launches that a split float32 product is made of. {@link SplitFloatRun} decides which of them run. */
final class SplitFloatPasses {
    private static final KernelVariant SURVEY = pass("f16_survey", THREADS);
    private static final KernelVariant REPAIR = pass("f16_repair", THREADS);
    private static final KernelVariant INFINITIES = pass("add_infinities", THREADS);
    private static final KernelVariant BALANCE_PEAKS = pass("balance_peaks", THREADS);
    private static final KernelVariant BALANCE_SHIFTS = pass("balance_shifts", Refusals.MAX_THREADS);
    private static final KernelVariant TF32_SPLIT = pass("tf32_split", THREADS);

    private static final int REPAIR_BLOCKS_PER_MULTIPROCESSOR = 8;
    private static final Dim3 INFINITY_GRID = new Dim3(64, 16, 1);

    /** Where the split forms of both operands lie. */
    record Forms(SplitForm.Place a, SplitForm.Place b) {}

    final SplitForm aForm;
    final SplitForm bForm;
    final SplitFloatWorkspace layout;

    private final Matmul product;
    private final HopperLoop f16Loop;
    private final HopperLoop tf32Loop;
    private final SplitOperand a;
    private final SplitOperand b;
    private final int matrices;
    private final float alpha;
    private final float beta;

    private static KernelVariant pass(String name, int threads) {
        return new KernelVariant("split", name, Defines.NONE, threads);
    }

    SplitFloatPasses(HopperLoop f16Loop, HopperLoop tf32Loop) {
        this.f16Loop = f16Loop;
        this.tf32Loop = tf32Loop;
        product = f16Loop.product();
        a = SplitOperand.rowsOfA(product);
        b = SplitOperand.columnsOfB(product);
        aForm = new SplitForm(a);
        bForm = new SplitForm(b);
        layout = new SplitFloatWorkspace(f16Loop, aForm, bForm);
        matrices = Math.toIntExact(product.batch());
        alpha = (float) product.alpha().asDouble();
        beta = (float) product.beta().asDouble();
    }

    List<KernelVariant> variants() {
        List<KernelVariant> variants = new ArrayList<>(List.of(f16Loop.variant(), tf32Loop.variant()));
        variants.addAll(List.of(SURVEY, REPAIR, INFINITIES, TF32_SPLIT, BALANCE_PEAKS, BALANCE_SHIFTS));
        variants.addAll(aForm.variants());
        variants.addAll(bForm.variants());
        return variants;
    }

    /** The sample grows with the result, so that it always costs a small part of the product. */
    Launch survey(Bindings bindings, Forms forms) {
        int samples = Math.clamp(product.output().shape().size() / 16384, 32, 2048);
        int many = Math.max(2, samples / 512);
        List<Number> rest = List.of(matrices, a.lines(), b.lines(), a.k(), many, at(bindings, layout.verdict));
        return Launch.of(SURVEY, samples, join(arguments(forms), rest));
    }

    /** The float16 product. It does nothing if the survey made any of the findings in {@code stopOn}. */
    Launch f16Product(Bindings bindings, Forms forms, int stopOn) {
        return f16Loop.launch(join(
                arguments(forms),
                List.of(out(bindings), matrices, a.lines(), b.lines(), a.k(), alpha, beta),
                List.of(at(bindings, layout.verdict), stopOn),
                failureList(bindings),
                failureMasks(bindings)));
    }

    Launch repair(Bindings bindings) {
        int blocks = f16Loop.target().multiprocessors() * REPAIR_BLOCKS_PER_MULTIPROCESSOR;
        List<Number> result = List.of(out(bindings), a.lines(), b.lines(), a.k(), alpha);
        return Launch.of(
                REPAIR,
                Math.min(blocks, layout.failureCapacity),
                join(strided(bindings, a, 0), strided(bindings, b, 0), result, failureList(bindings)));
    }

    /** Finds the powers of two that even out the operands along k, and leaves their spread in the workspace. */
    List<Launch> findShifts(Bindings bindings) {
        long aShifts = at(bindings, layout.aShifts);
        long bShifts = at(bindings, layout.bShifts);
        return List.of(
                peaksAlongK(bindings, a, aShifts),
                peaksAlongK(bindings, b, bShifts),
                Launch.of(BALANCE_SHIFTS, 1, List.of(aShifts, bShifts, a.k(), at(bindings, layout.shiftSpread))));
    }

    private static Launch peaksAlongK(Bindings bindings, SplitOperand x, long peaks) {
        return Launch.of(
                BALANCE_PEAKS,
                x.patches(),
                join(strided(bindings, x, 0), List.of(x.matrices(), x.lines(), x.k(), peaks)));
    }

    /** The whole product from TF32 parts. */
    List<Launch> tf32Product(Bindings bindings, SplitFindings findings) {
        return tf32Passes(bindings, findings, beta, List.of(0L, 0L));
    }

    /** Adds, from TF32 parts, the terms of the elements that the float16 product left out. */
    List<Launch> tf32Repair(Bindings bindings, SplitFindings findings) {
        return tf32Passes(bindings, findings, 1, failureMasks(bindings));
    }

    private List<Launch> tf32Passes(Bindings bindings, SplitFindings findings, float firstBeta, List<Number> masks) {
        long aPanels = at(bindings, layout.aPanels);
        long bPanels = at(bindings, layout.bPanels);
        float unscale = 1 / (findings.aScale() * findings.bScale());
        List<Launch> launches = new ArrayList<>();
        for (int first = 0; first < a.k(); first += layout.tf32Depth) {
            int depth = Math.min(layout.tf32Depth, a.k() - first);
            launches.add(tf32Split(bindings, b, first, depth, findings.bScale(), bPanels));
            launches.add(tf32Split(bindings, a, first, depth, findings.aScale(), aPanels));
            launches.add(tf32Loop.launch(join(
                    List.of(aPanels, a.matrices(), bPanels, b.matrices()),
                    List.of(out(bindings), matrices, a.lines(), b.lines(), depth),
                    List.of(alpha, first == 0 ? firstBeta : 1f, unscale),
                    masks)));
        }
        return launches;
    }

    private static Launch tf32Split(Bindings bindings, SplitOperand x, int first, int depth, float scale, long panels) {
        List<Number> rest = List.of(x.matrices(), x.lines(), depth, scale, panels);
        return Launch.of(TF32_SPLIT, x.patches(depth), join(strided(bindings, x, first), rest));
    }

    /** Adds the terms that hold an infinity, which every split takes for 0. */
    List<Launch> addInfinities(Bindings bindings, Forms forms, SplitFindings findings) {
        List<Launch> launches = new ArrayList<>();
        if (findings.any(SplitFindings.A_HAS_INFINITIES)) {
            launches.add(addInfinities(bindings, a, forms.a, b, List.of(b.lines(), 1)));
        }
        if (findings.any(SplitFindings.B_HAS_INFINITIES)) {
            launches.add(addInfinities(bindings, b, forms.b, a, List.of(1, b.lines())));
        }
        return launches;
    }

    private Launch addInfinities(
            Bindings bindings, SplitOperand x, SplitForm.Place form, SplitOperand other, List<Number> stepsInOut) {
        List<Number> arguments = join(
                strided(bindings, x, 0),
                List.of(x.matrices(), x.lines(), form.records()),
                strided(bindings, other, 0),
                List.of(other.lines(), out(bindings), matrices),
                stepsInOut,
                List.of(alpha));
        return new Launch(INFINITIES, INFINITY_GRID, Dim3.of(THREADS), arguments);
    }

    private List<Number> arguments(Forms forms) {
        return List.of(
                forms.a.records(), forms.a.panels(), a.matrices(), forms.b.records(), forms.b.panels(), b.matrices());
    }

    /** An operand's own values from the position {@code first} along k, and their strides. */
    private static List<Number> strided(Bindings bindings, SplitOperand x, int first) {
        long address = bindings.address(x.view()) + first * x.kStride() * Float.BYTES;
        return List.of(address, x.matrixStride(), x.lineStride(), x.kStride());
    }

    private List<Number> failureList(Bindings bindings) {
        return List.of(at(bindings, layout.failureCount), at(bindings, layout.failureList), layout.failureCapacity);
    }

    private List<Number> failureMasks(Bindings bindings) {
        return List.of(at(bindings, layout.warpFlags), at(bindings, layout.masks));
    }

    private long out(Bindings bindings) {
        return bindings.address(product.output());
    }

    private static long at(Bindings bindings, long offset) {
        return bindings.workspace().address() + offset;
    }
}
