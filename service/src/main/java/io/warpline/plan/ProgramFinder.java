package io.warpline.plan;

import java.util.Optional;
import java.util.OptionalLong;

/** Finds the programs that a job or a program calls. */
@FunctionalInterface
public interface ProgramFinder {
    ProgramFinder NONE = (_, _) -> Optional.empty();

    /** One version of a program, or with no version the newest. */
    Optional<Program> find(String name, OptionalLong version);
}
