package io.warpline.client;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * A launch of your own CUDA kernel, with its arguments. It is immutable. {@link Warpline#launch} runs it alone, and
 * {@link Job.Builder#launch} makes it a step.
 *
 * <pre>{@code
 * Launch add = Launch.builder(source)
 *         .threads(n)
 *         .arguments(a, b, Launch.out("c", n), n)
 *         .build();
 * }</pre>
 */
public final class Launch {
    /** A tool of {@code compute-sanitizer}. */
    public enum Check {
        MEMCHECK,
        RACECHECK
    }

    final Map<String, Object> fields;

    private Launch(Map<String, Object> fields) {
        this.fields = fields;
    }

    /** The names of its outputs. */
    List<String> outputs() {
        return ((List<?>) fields.getOrDefault("arguments", List.of()))
                .stream()
                        .map(argument -> argument instanceof Map<?, ?> map ? map.get("output") : null)
                        .filter(Objects::nonNull)
                        .map(String::valueOf)
                        .toList();
    }

    /** Starts from a kernel's CUDA C++, with no host code. */
    public static Builder builder(String source) {
        return new Builder(source);
    }

    /**
     * An argument that is an output: a new tensor of zeros, of the type that its pointer has. Each extent is a number,
     * or in a program the name of a free extent.
     */
    public static Object out(String name, Object... shape) {
        return Map.of("output", name, "shape", extents(shape));
    }

    /** As {@link #out(String, Object...)}, for a pointer with no tensor's type, as to void or to a struct. */
    public static Object out(DType dtype, String name, Object... shape) {
        return Map.of("output", name, "shape", extents(shape), "dtype", dtype.toString());
    }

    /** An argument that is an output, and starts as a copy of an operand. The operand itself does not change. */
    public static Object inOut(String name, Object from) {
        return Map.of("output", name, "from", from);
    }

    /** Java passes an {@code int[]} or a list, such as a tensor's shape, as one element of the variable arguments. */
    private static List<?> extents(Object[] given) {
        List<?> whole = given.length == 1 ? JavaArrays.items(given[0]) : null;
        return whole == null ? List.of(given) : whole;
    }

    /** Extents are one to three numbers, x first. In a program, the name of a free extent is a number too. */
    public static final class Builder {
        private final Map<String, Object> fields = new LinkedHashMap<>();
        private final Map<String, Object> defines = new LinkedHashMap<>();

        private Builder(String source) {
            fields.put("source", source);
        }

        /** The kernel's name, or a template's instance such as {@code tiled<32>}. A source with one kernel needs none. */
        public Builder entry(String entry) {
            return with("entry", entry);
        }

        /** Defines a macro as a number or a string. */
        public Builder define(String name, Object value) {
            defines.put(name, value);
            return this;
        }

        public Builder grid(Object... blocks) {
            return with("grid", extents(blocks));
        }

        /** Asks for the smallest grid that has so many threads along each axis, in place of {@link #grid}. */
        public Builder threads(Object... threads) {
            return with("threads", extents(threads));
        }

        /** By default a block has 256 threads. */
        public Builder block(Object... threads) {
            return with("block", extents(threads));
        }

        public Builder cluster(Object... blocks) {
            return with("cluster", extents(blocks));
        }

        /** Each block's dynamic shared memory. */
        public Builder sharedBytes(int bytes) {
            return with("sharedBytes", bytes);
        }

        /**
         * All the arguments, in the kernel's order. A pointer takes an {@link Job.Builder#step operand} of its element
         * type, or {@link #out} or {@link #inOut}. A scalar takes a number, or an operand of one element. The kernel
         * works on copies, so what it writes to anything but an output is lost.
         */
        public Builder arguments(Object... arguments) {
            // Java passes a lone float[][] as the variable arguments themselves.
            return with("arguments", arguments.getClass() == Object[].class ? List.of(arguments) : lone(arguments));
        }

        private static List<Object> lone(Object[] array) {
            return JavaArrays.isTyped(array) ? List.of((Object) array) : List.of(array);
        }

        /** Times this many launches, each from the same inputs. */
        public Builder repeats(int repeats) {
            return with("repeats", repeats);
        }

        public Builder check(Check check) {
            return with("check", check.name().toLowerCase(Locale.ROOT));
        }

        /** What {@link Warpline#dryRun} compiles for, such as {@code sm_90}. */
        public Builder architecture(String architecture) {
            return with("architecture", architecture);
        }

        private Builder with(String field, Object value) {
            fields.put(field, value);
            return this;
        }

        public Launch build() {
            Map<String, Object> all = new LinkedHashMap<>(fields);
            if (!defines.isEmpty()) {
                all.put("defines", new LinkedHashMap<>(defines));
            }
            return new Launch(all);
        }
    }
}
