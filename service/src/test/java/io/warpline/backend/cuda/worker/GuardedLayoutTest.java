package io.warpline.backend.cuda.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.worker.GuardedLayout.Gap;
import io.warpline.backend.cuda.worker.GuardedLayout.Overrun;
import io.warpline.primitive.UserKernel.Pointer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GuardedLayoutTest {
    private final Pointer odd = new Pointer("odd", 33, null, null);
    private final Pointer empty = new Pointer("empty", 0, null, null);
    private final Pointer huge = new Pointer("huge", 5L << 30, null, null);
    private final List<Pointer> buffers = List.of(odd, empty, huge);
    private final GuardedLayout layout = new GuardedLayout(buffers);

    @Test
    void gapsAndAlignedBuffersTileTheArena() {
        for (int index = 0; index < buffers.size(); index++) {
            Gap before = layout.gaps().get(index);
            assertThat(layout.offset(index) % 256).isZero();
            assertThat(before.offset() + before.bytes()).isEqualTo(layout.offset(index));
            assertThat(layout.gaps().get(index + 1).offset())
                    .isEqualTo(layout.offset(index) + buffers.get(index).bytes());
        }
        assertThat(layout.gaps().getLast().offset() + layout.gaps().getLast().bytes())
                .isEqualTo(layout.bytes());
        assertThat(layout.gaps()).extracting(Gap::filler).doesNotHaveDuplicates();
    }

    @Test
    void aWriteIsPutDownToTheNearestBuffer() {
        int length = layout.gaps().get(1).bytes();
        assertThat(afterWriting(1, 0, 0)).isEmpty();
        assertThat(afterWriting(1, 0, 1)).contains(new Overrun(odd, true, 0));
        assertThat(afterWriting(1, length - 9, length - 8)).contains(new Overrun(empty, false, 8));
        assertThat(afterWriting(1, 0, length)).contains(new Overrun(odd, true, 0));
        assertThat(afterWriting(0, 0, 1)).contains(new Overrun(odd, false, 8191));
        assertThat(afterWriting(3, 8191, 8192)).contains(new Overrun(huge, true, 8191));
    }

    private Optional<Overrun> afterWriting(int index, int from, int to) {
        Gap gap = layout.gaps().get(index);
        byte[] held = new byte[gap.bytes()];
        Arrays.fill(held, gap.filler());
        Arrays.fill(held, from, to, (byte) 0);
        return layout.overrun(gap, held);
    }
}
