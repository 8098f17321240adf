package io.warpline.plan;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Operand;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A job whose fields have been read. Its names, shapes and types are still to be checked.
 *
 * @param inputs bare values and typed tensors, never names
 * @param outputs the value that each output of the reply shows, by the output's name
 * @param store where each value that is kept goes, by the value's name
 */
public record JobSpec(
        Map<String, Operand> inputs,
        List<Step> steps,
        SequencedMap<String, String> outputs,
        SequencedMap<String, Store> store,
        Options options,
        Origin origin) {

    public record Store(
            String name,
            boolean durable,
            @Nullable Duration ttl,
            @Nullable String ifMatch,
            @Nullable String ifNoneMatch) {}

    /** A null timeout is the default of the way that the job is run. */
    public record Options(
            String device,
            @Nullable Duration timeout,
            DType defaultDtype,
            OnInvalid onInvalid,
            boolean dryRun,
            Tracking tracking) {}

    /**
     * The options that belong to one submission, and not to what it computes. A saved program has none.
     *
     * @param name a label for lists and the log
     * @param after the ids of the background jobs that must succeed first
     * @param webhook the URL to tell of a background job's end, which is yet to be checked
     */
    public record Tracking(
            @Nullable String name,
            List<String> after,
            @Nullable String webhook) {
        static final Tracking NONE = new Tracking(null, List.of(), null);

        private static final int MAX_AFTER = 100;
        private static final Pattern ONE_LINE = Pattern.compile("[^\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]{1,128}");

        public static final OptionType<String> NAME = new OptionType<>(
                "a string of 1 to 128 characters, with no control characters",
                Map.of(),
                value -> Optional.of(value.unboxed().text()).filter(ONE_LINE.asMatchPredicate()));

        private static final OptionType<List<String>> IDS = new OptionType<>(
                "a list of up to " + MAX_AFTER + " ids of background jobs",
                Map.of(),
                value -> Optional.of(value.items())
                        .filter(items -> items.size() <= MAX_AFTER)
                        .map(items -> items.stream().map(Value::text).distinct().toList())
                        .filter(ids -> ids.stream().allMatch(ONE_LINE.asMatchPredicate())));

        static Tracking take(Fields fields) {
            return new Tracking(
                    fields.take("name", NAME).orElse(null),
                    fields.take("after", IDS).orElse(List.of()),
                    fields.take("webhook", OptionType.TEXT).orElse(null));
        }

        /** Refuses the options that mean nothing for a job whose caller waits. */
        public void requireNoneForTheBackground() {
            if (!after.isEmpty() || webhook != null) {
                String option = after.isEmpty() ? "webhook" : "after";
                throw Fields.invalid(
                        option, option + " is for background jobs; send the job to /v1 with Prefer: respond-async.");
            }
        }
    }

    /**
     * What was settled when the request was first read. It is no part of the job's document, so a request that is sent
     * again still matches its idempotency key. A background job keeps it for all its attempts.
     *
     * @param firstSeed the seed of the first draw that has none; later ones count on from it
     * @param warnings those of typed tensors, whose numbers are converted as they are read
     */
    public record Origin(long firstSeed, List<Problem> warnings) {
        /** Seeds stay below 2^53, so that every JSON reader keeps their digits. */
        private static final long SEEDS = 1L << 52;

        static Origin fresh(List<Problem> warnings) {
            return new Origin(ThreadLocalRandom.current().nextLong(SEEDS), List.copyOf(warnings));
        }
    }

    public Tracking tracking() {
        return options.tracking;
    }

    public JobSpec withOutputs(SequencedMap<String, String> shown) {
        return new JobSpec(inputs, steps, shown, store, options, origin);
    }

    public JobSpec withOrigin(Origin other) {
        return new JobSpec(inputs, steps, outputs, store, options, other);
    }

    public JobSpec withStore(SequencedMap<String, Store> clauses) {
        return new JobSpec(inputs, steps, outputs, clauses, options, origin);
    }

    JobSpec withInputs(Map<String, Operand> all) {
        return new JobSpec(all, steps, outputs, store, options, origin);
    }

    /** What the job counts as in metrics: its op or its program, or {@code job} if it has several steps. */
    public String label() {
        return steps.size() == 1 ? steps.getFirst().label() : "job";
    }

    /** The call of a program, if that is the job's only step. */
    public Optional<Step.CallStep> soleCall() {
        return steps.size() == 1 && steps.getFirst() instanceof Step.CallStep call
                ? Optional.of(call)
                : Optional.empty();
    }

    /** The programs that its own steps call, within loops too. */
    public Set<Program> callees() {
        Set<Program> callees = new LinkedHashSet<>();
        Step.addCallees(steps, callees);
        return callees;
    }

    /** Whether it launches a user's own kernel, within loops and programs too. */
    public boolean launches() {
        return Program.launches(steps);
    }

    /** The steps that its progress counts, with those of its loops and its programs. */
    public int stepCount() {
        return Math.toIntExact(
                soleCall().map(call -> call.program().stepCount()).orElseGet(() -> Program.stepCount(steps)));
    }

    /** The names of the values that are replied or stored. */
    Set<String> resultNames() {
        Set<String> names = new LinkedHashSet<>(outputs.values());
        names.addAll(store.keySet());
        return names;
    }

    /** The names that it reads, and that are neither its steps' nor its inputs'. The caller may change the set. */
    Set<String> outsideNames() {
        Set<String> names = Step.freeNames(steps, resultNames());
        names.removeIf(inputs::containsKey);
        return names;
    }
}
