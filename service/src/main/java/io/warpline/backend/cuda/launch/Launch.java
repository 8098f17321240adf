package io.warpline.backend.cuda.launch;

import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.primitive.Dim3;
import java.util.ArrayList;
import java.util.List;

/**
 * One launch as a value, so that a test can hold it against the kernel's signature.
 *
 * @param arguments an Integer or a Float for each 32-bit parameter, and a Long for each pointer or 64-bit one
 */
public record Launch(KernelVariant variant, Dim3 grid, Dim3 block, List<Number> arguments) {
    /** A row of blocks of the variant's own size. */
    public static Launch of(KernelVariant variant, long blocks, List<Number> arguments) {
        return new Launch(variant, Dim3.of(Math.toIntExact(blocks)), Dim3.of(variant.threads()), arguments);
    }

    /** Groups of arguments, one after the other. */
    @SafeVarargs
    public static List<Number> join(List<Number>... groups) {
        List<Number> all = new ArrayList<>();
        for (List<Number> group : groups) {
            all.addAll(group);
        }
        return all;
    }

    public void run(Launcher launcher) {
        KernelArguments values = launcher.arguments();
        for (Number argument : arguments) {
            switch (argument) {
                case Integer value -> values.int32(value);
                case Float value -> values.int32(Float.floatToRawIntBits(value));
                default -> values.int64(argument.longValue());
            }
        }
        launcher.launch(variant, grid, block, Dim3.ONE, values);
    }
}
