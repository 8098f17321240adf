package io.warpline.backend.cuda.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.plan.Graphs;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A GPU compiles once for each distinct {@link KernelVariant}. */
class SharedVariantTest {
    private static final Target HOPPER = new Target(new CudaVersion(9, 0), 132, 227 << 10, 2, true);

    @Test
    void tenThousandStepIdsAndScalarsCauseOneCompilation() {
        Set<KernelVariant> variants = new HashSet<>();
        for (int i = 0; i < 10_000; i++) {
            String step = "{'id': 'step%d', 'op': 'multiply', 'a': 'x', 'b': %s}".formatted(i, i / 4.0 - 100);
            for (var instruction : Graphs.steps(step).graph().instructions()) {
                variants.addAll(Kernels.select(instruction.primitive(), instruction.hints(), HOPPER)
                        .variants());
            }
        }
        assertThat(variants).hasSize(1);
    }

    @Test
    void scalarsThatHappenToBeEqualCauseNoCompilation() {
        assertThat(timesTwoPlus(2)).isEqualTo(timesTwoPlus(3));
    }

    private static List<KernelVariant> timesTwoPlus(int addend) {
        var fused = Graphs.steps(
                        "{'id': 'twice', 'op': 'multiply', 'a': 'x', 'b': 2}",
                        "{'id': 'more', 'op': 'add', 'a': 'twice', 'b': " + addend + "}")
                .graph()
                .instructions()
                .getFirst();
        return Kernels.select(fused.primitive(), fused.hints(), HOPPER).variants();
    }
}
