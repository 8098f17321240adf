package io.warpline.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentAnswersTest {
    private static final IdempotencyKeys.Recorded ANSWER = new IdempotencyKeys.Recorded("", "{}");

    /** A 64th of this heap has room for 21 answers. */
    private final RecentAnswers answers = new RecentAnswers(64 * 2100);

    @Test
    void tenantsShareOneRoomAndThoseWithTheMostLoseTheirOldest() {
        answers.add("modest", "0", ANSWER, Instant.MAX, 100);
        for (String tenant : new String[] {"a", "b"}) {
            IntStream.range(0, 50).forEach(key -> answers.add(tenant, "" + key, ANSWER, Instant.MAX, 100));
        }
        assertThat(keptOf("modest")).containsExactly(0);
        assertThat(keptOf("a")).containsExactly(IntStream.range(40, 50).toArray());
        assertThat(keptOf("b")).containsExactly(IntStream.range(40, 50).toArray());
    }

    private int[] keptOf(String tenant) {
        return IntStream.range(0, 50)
                .filter(key -> answers.find(tenant, "" + key, Instant.EPOCH).isPresent())
                .toArray();
    }
}
