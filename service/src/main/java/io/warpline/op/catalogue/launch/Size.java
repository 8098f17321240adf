package io.warpline.op.catalogue.launch;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An extent of a grid or of an output: a whole number, or the name of a free extent of the program that the step is in. */
public sealed interface Size {
    int MAX_LIST = 8;

    OptionType<Size> ONE = new OptionType<>(
            "a whole number, or in a program a free extent's name", Map.of("type", "integer"), Size::read);

    OptionType<List<Size>> LIST = new OptionType<>(
            "a whole number or a short list of them, where in a program a free extent's name is a number too",
            OptionType.INTEGERS.schema(),
            value -> Optional.of(value.items())
                    .filter(items -> items.size() <= MAX_LIST)
                    .map(items -> items.stream().map(item -> ONE.read("", item)).toList()));

    record Fixed(long value) implements Size {}

    record Free(String name) implements Size {}

    private static Optional<Size> read(Value value) {
        return value.unboxed().operand() instanceof Operand.Named(String name)
                ? Optional.of(new Free(name))
                : OptionType.INTEGER.parser().apply(value).map(Fixed::new);
    }

    /** Its value in a call whose free extents have these sizes. */
    default long in(Map<String, Long> extents) {
        return switch (this) {
            case Fixed(long value) -> value;
            case Free(String name) ->
                Optional.ofNullable(extents.get(name))
                        .orElseThrow(() -> new Problem(
                                Code.UNKNOWN_NAME,
                                Problem.quote(name) + " is no free extent of a program's parameter; give a number."));
        };
    }
}
