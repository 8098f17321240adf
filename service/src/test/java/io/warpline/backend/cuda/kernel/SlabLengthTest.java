package io.warpline.backend.cuda.kernel;

import static io.warpline.backend.cuda.kernel.Primitives.H100;
import static io.warpline.backend.cuda.kernel.Primitives.T4;
import static io.warpline.backend.cuda.kernel.Primitives.dense;
import static io.warpline.backend.cuda.kernel.Primitives.matmul;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.launch.RecordingLauncher;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.Search;
import io.warpline.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A job can be stopped only between slabs, so they must be short on cards whose float64 is slow. */
class SlabLengthTest {
    /** @param multiplyAddsASecond the card's peak in float64 */
    record Card(Target target, double multiplyAddsASecond) {}

    static Stream<Card> cards() {
        Target l4 = new Target(new CudaVersion(8, 9), 58, 99 << 10, 64, true);
        return Stream.of(new Card(H100, 17e12), new Card(T4, 0.127e12), new Card(l4, 0.237e12));
    }

    @ParameterizedTest
    @MethodSource("cards")
    void aSlabOfAFloat64ProductTakesUnderASecond(Card card) {
        for (String kernel : List.of("cublas", "register_tiled", "tiled", "naive")) {
            assertShortSlabs(matmul(DType.FLOAT64, 16384, 16384, 16384), 0x1p42, kernel, card);
            assertShortSlabs(matmul(DType.FLOAT64, 1536, 1536, 1 << 19), 1536 * 1536 * 0x1p19, kernel, card);
        }
    }

    @ParameterizedTest
    @MethodSource("cards")
    void aSlabOfASearchThatSumsInFloat64TakesUnderASecond(Card card) {
        for (DType type : List.of(DType.FLOAT64, DType.INT16)) {
            Search.Ask ask = new Search.Ask(
                    dense(1, type, 1024, 768),
                    Optional.empty(),
                    dense(2, Search.scoreType(type), 1024, 10),
                    dense(3, DType.INT64, 1024, 10));
            Search search = new Search(dense(0, type, 2_000_000, 768), Search.Metric.DOT, List.of(ask));
            assertShortSlabs(search, search.work(), "search_scan", card);
        }
    }

    private static void assertShortSlabs(Primitive primitive, double multiplyAdds, String kernel, Card card) {
        List<String> events =
                RecordingLauncher.of(Kernels.select(primitive, new Hints(kernel, null), card.target)).events;
        int slabs = Collections.frequency(events, "checkpoint") + 1;
        assertThat(multiplyAdds / slabs / card.multiplyAddsASecond)
                .as("seconds in a slab of %s", kernel)
                .isBetween(0.001, 1.0);
    }
}
