package io.warpline.backend;

import io.warpline.primitive.Dim3;
import io.warpline.primitive.user.KernelReport;
import java.util.Optional;

/** A device's way of running one primitive, in one launch or several. */
public interface Kernel {
    record Geometry(Dim3 grid, Dim3 block) {}

    /** One of {@link Device#kernelNames}. */
    String name();

    /** The shape of the main launch, for our own GPU kernels. */
    default Optional<Geometry> geometry() {
        return Optional.empty();
    }

    /** What the main launch takes of the GPU, for our own GPU kernels. It loads the code if need be. */
    default Optional<LoadedKernel> resources() {
        return Optional.empty();
    }

    /** What a user's own kernel did. Only a kernel that {@link Lane#run} has returned can have a report. */
    default Optional<KernelReport> report() {
        return Optional.empty();
    }

    default long workspaceBytes() {
        return 0;
    }

    /** Whether a lane can put it in a {@link Recording}, which it cannot if the host has to act while it runs. */
    default boolean isRecordable() {
        return false;
    }

    /**
     * Compiles and loads the code if that has not been done, so that no lane waits for a compiler. Any platform thread
     * may call it.
     */
    default void load() {}
}
