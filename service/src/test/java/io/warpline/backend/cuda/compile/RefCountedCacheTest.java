package io.warpline.backend.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefCountedCacheTest {
    private final List<Integer> loaded = Collections.synchronizedList(new ArrayList<>());
    private final List<Integer> released = new ArrayList<>();
    private final RefCountedCache<Integer, Integer> cache = new RefCountedCache<>(4, this::load, released::addAll);

    @Test
    void aValueIsLoadedOnceHoweverManyThreadsAsk() {
        IntStream.range(0, 10_000).parallel().forEach(i -> touch(i % 4));
        assertThat(loaded).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void theLeastRecentlyUsedGoFirst() {
        IntStream.of(0, 1, 2, 3, 0, 4).forEach(this::touch);
        assertThat(released).containsExactly(1, 2);
        assertThat(cache.values()).containsExactlyInAnyOrder(0, 3, 4);
    }

    @Test
    void aValueInUseIsNeverReleased() {
        cache.use(0, _ -> IntStream.range(1, 100).forEach(this::touch));
        assertThat(released).hasSizeGreaterThan(90).doesNotContain(0);
    }

    @Test
    void aFailedLoadIsTriedAgain() {
        AtomicInteger divisor = new AtomicInteger();
        RefCountedCache<Integer, Integer> flaky =
                new RefCountedCache<>(4, key -> key / divisor.getAndIncrement(), _ -> {});
        assertThatThrownBy(() -> flaky.use(7, loaded::add)).isInstanceOf(ArithmeticException.class);
        flaky.use(7, loaded::add);
        assertThat(loaded).containsExactly(7);
    }

    private Integer load(Integer key) {
        loaded.add(key);
        return key;
    }

    private void touch(int key) {
        cache.use(key, value -> assertThat(value).isEqualTo(key));
    }
}
