package io.warpline.backend.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.primitive.Dim3;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Builds cuda.h's {@code CUlaunchConfig}, which {@code cuLaunchKernelEx} takes. */
public final class LaunchConfig {
    private static final int CONFIG_BYTES = 56;
    private static final int ATTRIBUTE_BYTES = 72;
    private static final int CLUSTER_DIMENSION = 4;

    private LaunchConfig() {}

    /** The cluster is {@link Dim3#ONE} for none, and for a kernel whose source fixes its own. */
    public static MemorySegment of(Arena arena, Dim3 grid, Dim3 block, Dim3 cluster, int sharedBytes, long stream) {
        // The grid, the block and the shared bytes; then the stream, the attributes and their count.
        MemorySegment config = arena.allocate(CONFIG_BYTES, Long.BYTES);
        putInts(config, grid.x(), grid.y(), grid.z(), block.x(), block.y(), block.z(), sharedBytes);
        config.set(JAVA_LONG, 32, stream);
        if (cluster.count() > 1) {
            // CUlaunchAttribute: an id, padding, and a union that here holds three extents.
            MemorySegment attribute = arena.allocate(ATTRIBUTE_BYTES, Long.BYTES);
            putInts(attribute, CLUSTER_DIMENSION, 0, cluster.x(), cluster.y(), cluster.z());
            config.set(JAVA_LONG, 40, attribute.address());
            config.set(JAVA_INT, 48, 1);
        }
        return config;
    }

    private static void putInts(MemorySegment struct, int... members) {
        MemorySegment.copy(members, 0, struct, JAVA_INT, 0, members.length);
    }
}
