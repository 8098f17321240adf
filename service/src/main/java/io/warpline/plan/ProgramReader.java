package io.warpline.plan;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.plan.Step.CallStep;
import io.warpline.plan.TensorPattern.Extent;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the parameters of a program, and holds its document to the rules that a job does not have. */
final class ProgramReader {
    private static final int MAX_PARAMETERS = 1024;
    private static final int MAX_RANK = 64;

    /** Models that are made elsewhere keep their own names, so nearly any text will do. */
    private static final Pattern ANY_NAME = Pattern.compile("[^\\p{Cc}\\p{Cs}]{1,256}");

    private static final Pattern WORD = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,63}");

    private ProgramReader() {}

    static SequencedMap<String, TensorPattern> parameters(Map<String, Value> given) {
        if (given.size() > MAX_PARAMETERS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the program has %d parameters, and the limit is %d; join some."
                            .formatted(given.size(), MAX_PARAMETERS));
        }
        SequencedMap<String, TensorPattern> parameters = new LinkedHashMap<>();
        given.forEach((name, value) -> {
            requireName(name);
            try {
                parameters.put(name, pattern(new Fields(value.fields())));
            } catch (Problem problem) {
                throw new Problem(problem.code(), "the parameter " + Problem.quote(name) + ": " + problem.detail());
            }
        });
        return parameters;
    }

    /** Checks the name of a parameter or an output. */
    static String requireName(String name) {
        if (!ANY_NAME.matcher(name).matches()) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    Problem.quote(name) + " is not a name; use 1 to 256 characters, and no control characters.");
        }
        return name;
    }

    private static TensorPattern pattern(Fields fields) {
        var dtype = fields.take("dtype", OptionType.DTYPE);
        var shape = fields.take("shape").map(Value::items);
        fields.requireNoOthers();
        DType type = dtype.orElseThrow(() -> Fields.invalid("dtype", "dtype is missing; add it."));
        List<Value> extents =
                shape.orElseThrow(() -> Fields.invalid("shape", "shape is missing; add it, as [] for one number."));
        if (extents.size() > MAX_RANK) {
            throw new Problem(Code.TOO_LARGE, "its shape has %d axes; use fewer.".formatted(extents.size()));
        }
        return new TensorPattern(
                type, extents.stream().map(ProgramReader::extent).toList());
    }

    private static Extent extent(Value value) {
        if (value.isText() && WORD.matcher(value.text()).matches()) {
            return new TensorPattern.Free(value.text());
        }
        OptionType<Long> size = new OptionType<>(
                "a whole number of 0 or more, or a word such as \"batch\" for one that is free",
                Map.of(),
                OptionType.INTEGER.parser().andThen(whole -> whole.filter(it -> it >= 0)));
        return new TensorPattern.Fixed(size.read("each extent", value));
    }

    static void requireWellFormed(Program program) {
        for (String name : program.parameters().keySet()) {
            if (program.body().inputs().containsKey(name)) {
                throw Fields.invalid(
                        "inputs", Problem.quote(name) + " is both a parameter and a constant; drop one of them.");
            }
        }
        if (program.launches()) {
            requireUnambiguousExtents(program);
        }
        program.body().outputs().forEach((output, value) -> {
            if (program.storedValues().contains(output) && !output.equals(value)) {
                throw Fields.invalid(
                        "outputs", Problem.quote(output) + " names both an output and another value that is stored.");
            }
        });
        Step.withBodies(program.body().steps()).forEach(step -> {
            if (step instanceof CallStep call && call.program().calls(program.name())) {
                throw recursion(program.name()).inStep(call.id(), call.label());
            }
        });
    }

    /** A launch's argument may name a value or a free extent, so no name can be both. */
    private static void requireUnambiguousExtents(Program program) {
        Set<String> values = new HashSet<>(program.parameters().keySet());
        values.addAll(program.body().inputs().keySet());
        Step.withBodies(program.body().steps()).forEach(step -> {
            values.add(step.id());
            if (step instanceof Step.LoopStep loop) {
                values.addAll(loop.carry().keySet());
                values.add(Step.LoopStep.ITERATION);
            }
        });
        for (TensorPattern pattern : program.parameters().values()) {
            for (TensorPattern.Extent extent : pattern.shape()) {
                if (extent instanceof TensorPattern.Free(String name) && values.contains(name)) {
                    throw Fields.invalid(
                            "parameters",
                            "%s is both a free extent and a value, which a launch can't tell apart; rename one."
                                    .formatted(Problem.quote(name)));
                }
            }
        }
    }

    /** A finder that refuses the program's own name, whether or not an earlier version has it. */
    static ProgramFinder excluding(String program, ProgramFinder finder) {
        return (name, version) -> {
            if (name.equals(program)) {
                throw recursion(program);
            }
            return finder.find(name, version);
        };
    }

    private static Problem recursion(String program) {
        return Fields.invalid(
                "program", "this call leads back to " + program + ", and recursion is not supported; use a loop.");
    }
}
