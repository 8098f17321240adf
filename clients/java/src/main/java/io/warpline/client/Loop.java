package io.warpline.client;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Writes a loop, whose rounds run on the device with no request between them. Its steps see the carried names, {@code
 * iteration} and all that is outside. The loop {@code id} gives {@code id.name} for each carried name, {@code
 * id.iterations}, and with {@link #until} also {@code id.converged}.
 *
 * <pre>{@code
 * Job.builder().loop("powers", 10, loop -> loop
 *         .carry("x", 1.0, "doubled")
 *         .step("doubled", "multiply", Map.of("a", "x", "b", 2)))
 * }</pre>
 */
public final class Loop {
    private final StepList outside;
    private final StepList body;
    private final Map<String, Object> fields = new LinkedHashMap<>(Map.of("op", "loop"));
    private final Map<String, Object> firstValues = new LinkedHashMap<>();
    private final Map<String, String> nextValues = new LinkedHashMap<>();

    Loop(StepList outside, StepList body, long maxIterations) {
        this.outside = outside;
        this.body = body;
        fields.put("maxIterations", maxIterations);
    }

    /**
     * Carries a value from each round to the next, in the same type and shape.
     *
     * @param first its value in the first round, which is any operand
     * @param next the name of its value for the next round, which is usually a step of this loop
     */
    public Loop carry(String name, Object first, String next) {
        if (nextValues.putIfAbsent(name, next) != null) {
            throw new IllegalArgumentException("the value " + name + " is carried twice");
        }
        firstValues.put(name, outside.operand(first));
        return this;
    }

    /** As {@link Job.Builder#step}. */
    public Loop step(String id, String op, Map<String, ?> fields) {
        body.addOp(id, op, fields);
        return this;
    }

    /** As {@link Job.Builder#call}. */
    public Loop call(String id, Program program, Map<String, ?> arguments) {
        body.addCall(id, program, arguments);
        return this;
    }

    /** As {@link Job.Builder#launch}. */
    public Loop launch(String id, Launch launch) {
        return step(id, "launch", launch.fields);
    }

    /** Adds an inner loop. */
    public Loop loop(String id, long maxIterations, Consumer<Loop> writer) {
        body.addLoop(id, maxIterations, writer);
        return this;
    }

    /** Ends the loop when the bool of this name is true after a round. If it never is, the job fails. */
    public Loop until(String condition) {
        fields.put("until", condition);
        return this;
    }

    /** Lets the job go on if {@link #until} is never met, where it would fail with {@code not_converged}. */
    public Loop allowUnconverged() {
        fields.put("allowUnconverged", true);
        return this;
    }

    Map<String, Object> document() {
        Set<String> visible = new HashSet<>(firstValues.keySet());
        visible.add("iteration");
        fields.putAll(Map.of("carry", firstValues, "steps", body.document(visible), "next", nextValues));
        return fields;
    }
}
