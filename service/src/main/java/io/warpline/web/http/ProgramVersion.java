package io.warpline.web.http;

import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads the field {@code version}, which every route of a program takes. Without it they use the newest. */
public final class ProgramVersion {
    private static final String FIELD = "version";

    private ProgramVersion() {}

    public static OptionalLong take(NamedValues fields) {
        return optional(fields.take(FIELD).map(value -> OptionType.INTEGER.read(FIELD, value)));
    }

    public static OptionalLong take(Fields fields) {
        return optional(fields.take(FIELD, OptionType.INTEGER));
    }

    private static OptionalLong optional(Optional<Long> version) {
        return version.map(OptionalLong::of).orElseGet(OptionalLong::empty);
    }
}
