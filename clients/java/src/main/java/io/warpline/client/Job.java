package io.warpline.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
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
    final Duration timeout;

    private Job(Wire.Body body, Duration timeout) {
        this.body = body;
        this.timeout = timeout;
    }

    public static Builder builder() {
        return new Builder();
    }

    public static final class Builder {
        private static final String DOCUMENT_PART = "job";
        private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

        /** The options that take a list of numbers. An array in any other field is an operand. */
        private static final Set<String> LIST_OPTIONS =
                Set.of("allow", "axes", "axis", "block", "cluster", "grid", "q", "shape");

        /** The one field that takes a list of operands. */
        private static final String OPERAND_LIST = "arrays";

        private final Map<String, Object> inputs = new LinkedHashMap<>();
        private final IdentityHashMap<Tensor, String> names = new IdentityHashMap<>();
        private final List<Map<String, Object>> steps = new ArrayList<>();
        private final List<String> outputs = new ArrayList<>();
        private final Map<String, Object> stored = new LinkedHashMap<>();
        /** For each {@link StoredTensor} that is an operand, the position of the last step that reads it. */
        private final Map<String, Integer> lastReaders = new LinkedHashMap<>();

        private @Nullable String device;
        private @Nullable Duration timeout;
        private @Nullable OnInvalid onInvalid;

        private Builder() {}

        /** Sends a tensor that steps can read by name. */
        public Builder input(String name, Tensor tensor) {
            if (!NAME.matcher(name).matches() || name.equals(DOCUMENT_PART)) {
                throw new IllegalArgumentException(
                        "an input's name has up to 128 letters, digits and _.- and is not \"job\"; found " + name);
            }
            if (inputs.putIfAbsent(name, tensor) != null) {
                throw new IllegalArgumentException("the input " + name + " is given twice");
            }
            names.put(tensor, name);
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
            Map<String, Object> step = new LinkedHashMap<>();
            fields.forEach((name, value) -> step.put(name, field(name, value)));
            step.put("id", id);
            step.put("op", op);
            steps.add(step);
            return this;
        }

        private @Nullable Object field(String name, @Nullable Object value) {
            if (LIST_OPTIONS.contains(name)) {
                List<?> numbers = JavaArrays.items(value);
                return numbers == null ? value : numbers;
            }
            List<?> operands = name.equals(OPERAND_LIST) ? JavaArrays.items(value) : null;
            return operands == null
                    ? plain(value)
                    : operands.stream().map(this::plain).toList();
        }

        /** A value as it stands in the job's document, where a tensor is the name of an input. */
        private @Nullable Object plain(@Nullable Object value) {
            if (value instanceof Tensor tensor) {
                if (!names.containsKey(tensor)) {
                    input("_input-" + inputs.size(), tensor);
                }
                return names.get(tensor);
            }
            if (value instanceof StoredTensor tensor) {
                lastReaders.put(tensor.name(), steps.size());
                return tensor.name();
            }
            if (value != null && JavaArrays.isTyped(value)) {
                return plain(Tensor.ofArray(value));
            }
            return value instanceof DType ? value.toString() : value;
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
        public Builder store(String value, String name, Map<String, ?> options) {
            Map<String, Object> clause = new LinkedHashMap<>(options);
            clause.put("name", name);
            if (stored.putIfAbsent(value, clause) != null) {
                throw new IllegalArgumentException("the value " + value + " is stored twice");
            }
            return this;
        }

        /** {@code auto}, {@code cpu}, {@code cuda} or {@code cuda:N}. */
        public Builder device(String device) {
            this.device = device;
            return this;
        }

        /** After this long, queueing included, the service stops the job. */
        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        public Builder onInvalid(OnInvalid onInvalid) {
            this.onInvalid = onInvalid;
            return this;
        }

        /** The service looks a name up among the steps and inputs first, so one of those would be read instead. */
        private void requireNotHidden(String storedName, int reader) {
            String stepId = storedName.split("\\.", 2)[0];
            if (inputs.containsKey(storedName)
                    || steps.subList(0, reader).stream().anyMatch(step -> stepId.equals(step.get("id")))) {
                throw new IllegalArgumentException(
                        "a step or an input hides the stored tensor " + storedName + "; rename it");
            }
        }

        public Job build() {
            lastReaders.forEach(this::requireNotHidden);
            Map<String, Object> document = new LinkedHashMap<>(Map.of("steps", steps, "store", stored));
            if (!outputs.isEmpty()) {
                document.put("outputs", outputs);
            }
            if (device != null) {
                document.put("device", device);
            }
            if (onInvalid != null) {
                document.put("onInvalid", onInvalid.name().toLowerCase(Locale.ROOT));
            }
            if (timeout != null) {
                document.put("timeout", (double) timeout.toNanos() / 1e9);
            }
            Map<String, Object> parts = new LinkedHashMap<>(Map.of(DOCUMENT_PART, document));
            parts.putAll(inputs);
            return new Job(Wire.form(parts), Objects.requireNonNullElse(timeout, Transport.USUAL_TIMEOUT));
        }
    }
}
