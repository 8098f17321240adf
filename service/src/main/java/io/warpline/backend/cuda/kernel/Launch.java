package io.warpline.backend.cuda.kernel;

import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.driver.Arguments;
import io.warpline.primitive.Dim3;
import java.util.ArrayList;
import java.util.List;

/**
 * One launch as a value, so that a test can hold it against the kernel's signature.
 *
 * @param arguments an Integer or a Float for each 32-bit parameter, and a Long for each pointer or 64-bit one
 */
record Launch(Program program, Dim3 grid, Dim3 block, List<Number> arguments) {
    /** A row of blocks of the program's own size. */
    static Launch of(Program program, long blocks, List<Number> arguments) {
        return new Launch(program, Dim3.of(Math.toIntExact(blocks)), Dim3.of(program.threads()), arguments);
    }

    /** Groups of arguments, one after the other. */
    @SafeVarargs
    static List<Number> join(List<Number>... groups) {
        List<Number> all = new ArrayList<>();
        for (List<Number> group : groups) {
            all.addAll(group);
        }
        return all;
    }

    void run(Launcher launcher) {
        Arguments values = launcher.arguments();
        for (Number argument : arguments) {
            switch (argument) {
                case Integer value -> values.int32(value);
                case Float value -> values.int32(Float.floatToRawIntBits(value));
                default -> values.int64(argument.longValue());
            }
        }
        launcher.launch(program, grid, block, Dim3.ONE, values);
    }
}
