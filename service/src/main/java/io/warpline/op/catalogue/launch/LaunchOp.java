package io.warpline.op.catalogue.launch;

import io.warpline.format.value.LongString;
import io.warpline.format.value.Value;
import io.warpline.op.Arguments;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Term;
import io.warpline.primitive.UserKernel;
import io.warpline.primitive.user.KernelCode;
import io.warpline.primitive.user.LaunchOptions;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Runs a user's own CUDA kernel. It differs from the other ops in two ways. A step's arguments name its outputs, so each step
 * has an {@link Op} of its own. And it is lowered by {@link #lower}, which needs a compiler.
 */
public final class LaunchOp {
    /**
     * What a launch takes from the job around it.
     *
     * @param extents the sizes of the free extents of the program that the step is in
     */
    public record Site(TenantCompiler compiler, Map<String, Long> extents, boolean dryRun) {}

    public static final int MAX_SOURCE = LongString.MAX_VERBATIM;

    private static final int MAX_DEFINES = 64;
    private static final Pattern MACRO_NAME = Pattern.compile("[A-Za-z_]\\w{0,63}");
    private static final Pattern ONE_LINE = Pattern.compile("\\P{Cc}{0,256}");
    private static final Pattern ARCHITECTURE_NAME = Pattern.compile("sm_\\d{2,3}[af]?");

    public static final Option<String> SOURCE = Option.required(
            "source",
            new OptionType<>("CUDA C++, as a string or a file", OptionType.TEXT.schema(), LaunchOp::source),
            "CUDA C++ with no host code.");

    private static final Option<String> ENTRY = Option.optional(
            "entry",
            text(ONE_LINE, "a kernel's name, or a template's instance such as tiled<32>"),
            "A kernel's name, or a template's instance such as tiled<32>. By default, the only kernel.");
    private static final Option<SortedMap<String, String>> DEFINES = Option.optional(
            "defines",
            new OptionType<>(
                    "an object of up to " + MAX_DEFINES + " macros, each a number or a short line of text",
                    Map.of("type", "object"),
                    LaunchOp::defines),
            "Macros, by their names.");
    private static final Option<String> ARCHITECTURE = Option.optional(
            "architecture",
            text(ARCHITECTURE_NAME, "a name such as sm_90"),
            "In a dry run, what to compile for. By default the GPU's, or with no GPU sm_90.");

    public static final OperandField ARGUMENTS = new OperandField(LaunchArguments.FIELD, false, true);

    /** Where a step keeps {@link LaunchArguments#roles}. A client can't give it. */
    public static final String ROLES = "roles";

    /** The entry that describes the op. */
    public static final Op OP = new Op.Family("kernels", UserKernel.class)
            .op(UserKernel.NAME, "Compiles and runs your own CUDA kernel. Its arguments name its outputs")
            .operands(ARGUMENTS)
            .options(
                    SOURCE,
                    ENTRY,
                    LaunchFields.THREADS,
                    LaunchFields.GRID,
                    LaunchFields.BLOCK,
                    LaunchFields.CLUSTER,
                    LaunchFields.SHARED_BYTES,
                    DEFINES,
                    LaunchFields.REPEATS,
                    LaunchFields.CHECK,
                    ARCHITECTURE)
            .example(
                    "{'source': '__global__ void count(int* x) { x[threadIdx.x] = threadIdx.x; }', 'grid': 1, 'block': 4,"
                            + " 'arguments': [{'output': 'x', 'shape': [4]}], 'dryRun': true}")
            .lowersTo(List.of(), _ -> {
                throw new IllegalStateException("a launch is lowered with its site");
            });

    private LaunchOp() {}

    public static boolean is(Op op) {
        return op.primitive() == UserKernel.class;
    }

    /** Puts a step's arguments together again. It is empty if the step has none. */
    @SuppressWarnings("unchecked") // Only the reader of a launch sets this option.
    public static Optional<LaunchArguments> argumentsOf(Arguments step) {
        return Optional.ofNullable((List<LaunchArguments.Role>) step.options().get(ROLES))
                .map(roles -> new LaunchArguments(roles, step.operands().getOrDefault(ARGUMENTS.name(), List.of())));
    }

    /** Compiles the kernel, checks the call against it, and gives a term for each output. */
    public static List<Term> lower(OpCall call, Optional<LaunchArguments> arguments, Site site) {
        if (call.find(ARCHITECTURE).isPresent() && !site.dryRun) {
            throw Problem.invalid(
                    "architecture", "a real run is compiled for its own GPU; drop architecture, or set dryRun=true.");
        }
        LaunchOptions options = LaunchFields.read(call, site);
        KernelCode code = new KernelCode(
                call.get(SOURCE),
                call.find(ENTRY).orElse(null),
                call.find(DEFINES).orElse(Collections.emptySortedMap()));
        TenantCompiler.Compiled compiled =
                site.compiler.compile(code, call.find(ARCHITECTURE).orElse(null));

        ArgumentBinder binder = new ArgumentBinder(call, compiled.signature(), site.extents);
        if (arguments.isPresent() || !site.dryRun) { // A dry run with none only compiles.
            binder.bind(arguments.orElseGet(() -> new LaunchArguments(List.of(), List.of())));
        }
        call.graph()
                .emit(new UserKernel(
                        compiled.tenant(), code, compiled.signature().name(), binder.bound(), options));
        return binder.outputs();
    }

    private static Optional<String> source(Value value) {
        Optional<String> text = value instanceof LongString string
                ? string.verbatim()
                : Optional.of(value.unboxed().text());
        return Optional.of(text.filter(it -> it.length() <= MAX_SOURCE)
                .orElseThrow(() -> new Problem(
                        Code.TOO_LARGE,
                        "the source has more than %d characters; send only the kernel and what it calls."
                                .formatted(MAX_SOURCE))));
    }

    private static OptionType<String> text(Pattern pattern, String expected) {
        return new OptionType<>(
                expected,
                OptionType.TEXT.schema(),
                value -> Optional.of(value.unboxed().text()).filter(pattern.asMatchPredicate()));
    }

    private static Optional<SortedMap<String, String>> defines(Value value) {
        SortedMap<String, String> macros = new TreeMap<>();
        for (var macro : value.fields().entrySet()) {
            String text = macroText(macro.getValue());
            if (macros.size() == MAX_DEFINES
                    || !MACRO_NAME.matcher(macro.getKey()).matches()
                    || !ONE_LINE.matcher(text).matches()) {
                return Optional.empty();
            }
            macros.put(macro.getKey(), text);
        }
        return Optional.of(Collections.unmodifiableSortedMap(macros));
    }

    /** A number keeps its kind, since 2 and 2.0 divide differently in C. A flag is 1 or 0, for {@code #if}. */
    private static String macroText(Value value) {
        if (value.isText()) {
            return value.text();
        }
        Optional<Boolean> flag = OptionType.FLAG.parser().apply(value);
        if (flag.isPresent() && value.operand() instanceof BareValues bare && bare.isBool()) {
            return flag.get() ? "1" : "0";
        }
        BareValues number = OptionType.NUMBER.read("defines", value);
        if (!number.isSpelledAsIntegers()) {
            return Double.toString(number.get(0, DType.FLOAT64).asDouble());
        }
        return number.fits(DType.INT64)
                ? Long.toString(number.get(0, DType.INT64).bits())
                : Long.toUnsignedString(number.get(0, DType.UINT64).bits()) + "ull";
    }
}
