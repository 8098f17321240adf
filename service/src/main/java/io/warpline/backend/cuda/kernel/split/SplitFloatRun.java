package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.kernel.split.SplitFloatPasses.Forms;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.Launcher;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a split float32 product, stage by stage. The constructor splits the operands and surveys them. */
final class SplitFloatRun {
    /** Shifts that all lie within this many powers of two of each other would change too little to try. */
    private static final int MAX_USELESS_SPREAD = 4;

    private final SplitFloatPasses passes;
    private final SplitFloatWorkspace layout;
    private final Launcher launcher;
    private final Bindings bindings;
    private final DeviceMemory workspace;
    private Forms forms;
    private @Nullable SplitFindings findings;

    SplitFloatRun(SplitFloatPasses passes, Launcher launcher, Bindings bindings) {
        this.passes = passes;
        this.launcher = launcher;
        this.bindings = bindings;
        layout = passes.layout;
        workspace = bindings.workspace();

        launcher.zero(workspace.slice(0, layout.zeroedEnd));
        Forms scratch = inWorkspace();
        SplitForm.Place b = split(passes.bForm, scratch.b());
        forms = new Forms(split(passes.aForm, scratch.a()), b);
        passes.survey(bindings, forms).run(launcher);
    }

    /** Splits an operand into the workspace, unless it is a stored tensor whose split form the device keeps. */
    private SplitForm.Place split(SplitForm form, SplitForm.Place inWorkspace) {
        long values = bindings.address(form.operand().view());
        Optional<Bindings.Derived> kept =
                bindings.derived(form.operand().view().buffer(), form.recipe(), form.panelBytes() + form.recordBytes());
        if (kept.isEmpty()) {
            run(form.split(values, inWorkspace));
            return inWorkspace;
        }
        DeviceMemory records = kept.get().memory().slice(form.panelBytes(), form.recordBytes());
        SplitForm.Place place =
                new SplitForm.Place(records.address(), kept.get().memory().address());
        if (!kept.get().filled()) {
            launcher.zero(records);
            run(form.split(values, place));
        }
        return place;
    }

    /** What the survey found in the operands as they were sent, before any balancing. */
    SplitFindings findings() {
        return findings != null ? findings : readVerdictDuring(() -> {});
    }

    /**
     * Runs the float16 product, unless the survey made any of the findings in {@code stopOn}. The product kernel reads
     * the findings itself, so the GPU does not wait for the host.
     *
     * @return whether the product has run
     */
    boolean tryF16(int stopOn) {
        SplitFindings latest = readVerdictDuring(
                () -> passes.f16Product(bindings, forms, stopOn).run(launcher));
        if (latest.any(stopOn)) {
            return false;
        }
        if (latest.any(SplitFindings.SOME_MAY_FAIL)) {
            repair();
        }
        return true;
    }

    private SplitFindings readVerdictDuring(Runnable meanwhile) {
        SplitFindings latest = new SplitFindings(launcher.readDuring(workspace.address() + layout.verdict, meanwhile));
        if (findings == null) {
            findings = latest;
        }
        return latest;
    }

    /** Works out the elements that the float16 product left out: one by one if they are few, and else tile by tile. */
    private void repair() {
        int failures = launcher.readDuring(
                workspace.address() + layout.failureCount,
                () -> passes.repair(bindings).run(launcher));
        if (failures > layout.failureCapacity) {
            bindings.checkpoint();
            run(passes.tf32Repair(bindings, findings()));
        }
    }

    /**
     * Evens out the operands along k, and splits and surveys them again.
     *
     * @return false if they are even already, and were left as they were
     */
    boolean balance() {
        run(passes.findShifts(bindings));
        if (launcher.readDuring(workspace.address() + layout.shiftSpread, () -> {}) <= MAX_USELESS_SPREAD) {
            return false;
        }
        launcher.zero(workspace.slice(layout.verdict, layout.zeroedEnd - layout.verdict));
        forms = inWorkspace();
        splitBalanced(passes.bForm, layout.bShifts, forms.b());
        splitBalanced(passes.aForm, layout.aShifts, forms.a());
        passes.survey(bindings, forms).run(launcher);
        return true;
    }

    private void splitBalanced(SplitForm form, long shifts, SplitForm.Place to) {
        run(form.splitBalanced(bindings.address(form.operand().view()), workspace.address() + shifts, to));
    }

    void multiplyTf32() {
        run(passes.tf32Product(bindings, findings()));
    }

    void addInfinities() {
        run(passes.addInfinities(bindings, forms, findings()));
    }

    private Forms inWorkspace() {
        long base = workspace.address();
        return new Forms(
                new SplitForm.Place(base + layout.aRecords, base + layout.aPanels),
                new SplitForm.Place(base + layout.bRecords, base + layout.bPanels));
    }

    private void run(List<Launch> launches) {
        launches.forEach(launch -> launch.run(launcher));
    }
}
