package io.warpline.backend.cuda.usercode;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelCode;
import io.warpline.primitive.user.KernelSignature;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutcomeCacheTest {
    private static final Protocol.Outcome MEGABYTE = new Protocol.Compiled(new CompiledKernel(
            new KernelSignature("k", List.of()), "sm_90", "k", new byte[1_000_000], "", "", 1, 0, 0));

    private final OutcomeCache cache = new OutcomeCache(2_500_000, 4_500_000);

    /** The key of a name such as "a1", whose letter is the tenant. */
    private static OutcomeCache.Key key(String name) {
        return new OutcomeCache.Key(
                name.substring(0, 1), new KernelCode(name.substring(1), null, new TreeMap<>()), "sm_90");
    }

    private void put(String... names) {
        Stream.of(names).forEach(name -> cache.put(key(name), MEGABYTE));
    }

    private Stream<String> kept(String... names) {
        return Stream.of(names).filter(name -> cache.get(key(name)) != null);
    }

    @Test
    void aTenantOverItsShareLosesItsOwnLeastRecentlyUsed() {
        put("b1", "a1", "a2");
        cache.get(key("a1"));
        put("a3");
        assertThat(kept("a1", "a2", "a3", "b1", "b3")).containsExactly("a1", "a3", "b1");
    }

    @Test
    void allTenantsTogetherAreBounded() {
        put("a1", "b1", "c1", "d1", "e1");
        assertThat(kept("a1", "b1", "c1", "d1", "e1")).containsExactly("b1", "c1", "d1", "e1");
    }
}
