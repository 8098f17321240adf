package io.warpline.client;

import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Steps to run together, with their values staying on the device. It is immutable, and can be run many times.
 *
 * <pre>{@code
 * Job job = Job.builder()
 *         .step("h", "matmul", Map.of("a", x, "b", "weights"))
 *         .step("y", "maximum", Map.of("a", "h", "b", 0))
 *         .build();
 * }</pre>
 */
public final class Job {
    /** What a job does about a value with no answer, such as NaN as an integer. */
    public enum OnInvalid {
        /** It fails with {@code invalid_data}. This is the default. */
        ERROR,
        /** It goes on, and says so in {@link Result#warnings}. */
        WARN
    }

    final Wire.Body body;
    final @Nullable Duration timeout;

    private Job(Wire.Body body, @Nullable Duration timeout) {
        this.body = body;
        this.timeout = timeout;
    }

    public static Builder builder() {
        return new Builder();
    }

    public static final class Builder {
        private final Inputs inputs = new Inputs();
        private final StepList steps = new StepList(inputs);
        private final Map<String, Object> parameters = new LinkedHashMap<>();
        private final List<String> outputs = new ArrayList<>();
        private final List<String> after = new ArrayList<>();
        private final Map<String, Object> stored = new LinkedHashMap<>();
        private final Map<String, Object> options = new LinkedHashMap<>();
        private @Nullable Duration timeout;

        private Builder() {}

        /** Sends a tensor that steps can read by name. In a {@link Program} it is a constant. */
        public Builder input(String name, Tensor tensor) {
            inputs.add(name, tensor);
            return this;
        }

        /**
         * Declares a parameter, for a job that will be {@link Program#put saved as a program}. Each extent is a number, or
         * a word for one that each call chooses: {@code parameter("x", DType.FLOAT32, "batch", 64)}.
         */
        public Builder parameter(String name, DType dtype, Object... shape) {
            if (parameters.putIfAbsent(name, Map.of("dtype", dtype.toString(), "shape", List.of(shape))) != null) {
                throw new IllegalArgumentException("the parameter " + name + " is declared twice");
            }
            return this;
        }

        /**
         * Adds a call of an op. Fields are spelled as in {@code GET /v1/ops}. An operand is one of these:
         *
         * <ul>
         *   <li>a {@link Tensor}, or whatever {@link Tensor#ofArray} takes, which keeps its own type;
         *   <li>a number or a list of numbers, which takes the type that it meets, except that a {@code double} or a
         *       {@code float} never becomes an integer;
         *   <li>a {@link StoredTensor}, or the name of an earlier step, an input or a stored tensor.
         * </ul>
         */
        public Builder step(String id, String op, Map<String, ?> fields) {
            steps.addOp(id, op, fields);
            return this;
        }

        /** Adds a call of a saved program. Its outputs are {@code id.output}. */
        public Builder call(String id, Program program, Map<String, ?> arguments) {
            steps.addCall(id, program, arguments);
            return this;
        }

        /** Adds a launch of your own kernel. Its outputs are {@code id.output}, and an only one is also {@code id}. */
        public Builder launch(String id, Launch launch) {
            return step(id, "launch", launch.fields);
        }

        /** Adds a loop of at most this many rounds, which {@code writer} fills in. */
        public Builder loop(String id, long maxIterations, Consumer<Loop> writer) {
            steps.addLoop(id, maxIterations, writer);
            return this;
        }

        /** Asks for values back, as {@code id} or {@code id.output}. By default they are the last step's, if not stored. */
        public Builder outputs(String... values) {
            outputs.addAll(List.of(values));
            return this;
        }

        /** Keeps a value as a stored tensor. */
        public Builder store(String value, String name) {
            return store(value, name, Map.of());
        }

        /**
         * Keeps a value, with any of the options {@code durable}, {@code ttl} in seconds, {@code ifMatch} and
         * {@code ifNoneMatch}. With {@code Map.of("ifNoneMatch", "*")} the name must be free.
         */
        public Builder store(String value, String name, Map<String, ?> storeOptions) {
            Map<String, Object> clause = new LinkedHashMap<>(storeOptions);
            clause.put("name", name);
            if (stored.putIfAbsent(value, clause) != null) {
                throw new IllegalArgumentException("the value " + value + " is stored twice");
            }
            return this;
        }

        /** {@code auto}, {@code cpu}, {@code cuda} or {@code cuda:N}. */
        public Builder device(String device) {
            options.put("device", device);
            return this;
        }

        /** After this long, queueing included, the service stops the job. A call that waits gives up a second later. */
        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            options.put("timeout", (double) timeout.toNanos() / 1e9);
            return this;
        }

        public Builder onInvalid(OnInvalid onInvalid) {
            options.put("onInvalid", onInvalid.name().toLowerCase(Locale.ROOT));
            return this;
        }

        /** A label, which is logged, and by which the list of background jobs can be searched. */
        public Builder name(String name) {
            options.put("name", name);
            return this;
        }

        /** Holds a background job back until these, and any given before, have succeeded. It fails if one of them does not. */
        public Builder after(BackgroundJob... jobs) {
            Stream.of(jobs).map(BackgroundJob::id).forEach(after::add);
            return this;
        }

        /** Has the service tell this URL of a background job's end. */
        public Builder webhook(URI url) {
            options.put("webhook", url.toString());
            return this;
        }

        public Job build() {
            Set<String> visible = new HashSet<>(inputs.byName().keySet());
            visible.addAll(parameters.keySet());
            Map<String, Object> document = new LinkedHashMap<>(options);
            document.put("steps", steps.document(visible));
            document.put("store", stored);
            if (!parameters.isEmpty()) {
                document.put("parameters", parameters);
            }
            if (!after.isEmpty()) {
                document.put("after", after);
            }
            if (!outputs.isEmpty()) {
                document.put("outputs", outputs);
            }
            Map<String, Object> parts = new LinkedHashMap<>(Map.of(Inputs.DOCUMENT_PART, document));
            parts.putAll(inputs.byName());
            return new Job(Wire.form(parts), timeout);
        }
    }
}
