package io.warpline.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgramLabelsTest {
    private final AtomicLong nanos = new AtomicLong();
    private final List<String> dropped = new ArrayList<>();
    private final ProgramLabels labels = new ProgramLabels(nanos::get, dropped::add);

    private void use(int from) {
        IntStream.range(from, ProgramLabels.MAX_PROGRAMS)
                .forEach(
                        number -> assertThat(labels.admit("program:p" + number)).isEqualTo("program:p" + number));
    }

    @Test
    void programsPastTheBoundShareOneLabelAndOpsKeepTheirs() {
        use(0);

        assertThat(labels.admit("program:late")).isEqualTo("program");
        assertThat(labels.admit("program:p3")).isEqualTo("program:p3");
        assertThat(labels.admit("matmul")).isEqualTo("matmul");
        assertThat(dropped).isEmpty();
    }

    @Test
    void anIdleProgramGivesItsPlaceToANewOne() {
        use(0);
        nanos.addAndGet(ProgramLabels.MAX_IDLE.toNanos() + 1);
        use(1);

        assertThat(labels.admit("program:late")).isEqualTo("program:late");
        assertThat(labels.admit("program:p0")).isEqualTo("program");
        assertThat(dropped).containsExactly("program:p0");
    }
}
