package io.warpline.backend.cuda.launch;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.compile.KernelSource;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.Nvrtc;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * Holds launches to their kernels' sources. The parameters' names are read from the text. NVRTC judges all else, from a
 * static_assert on the kind, the size and the offset of every argument and of every member in one.
 */
public final class Signatures {
    private static final String KINDS = """
            #define OFFSET_OF(type, member) __INTADDR__(&static_cast<type*>(nullptr)->member)
            namespace check {
            enum Kind { POINTER, INTEGER, FLOAT, STRUCT };
            template <class V> constexpr Kind kind = __is_class(V) ? STRUCT : INTEGER;
            template <class V> constexpr Kind kind<V*> = POINTER;
            template <> constexpr Kind kind<float> = FLOAT;
            template <> constexpr Kind kind<double> = FLOAT;
            template <class V> V unqualified(V);
            }
            """;

    private final StringBuilder asserts = new StringBuilder();

    private Signatures() {}

    /** One test for each variant among the launches. */
    public static Stream<DynamicTest> testsOf(List<Launch> launches) {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        return launches.stream().collect(groupingBy(Launch::variant)).entrySet().stream()
                .map(it -> dynamicTest(
                        it.getKey().name() + " " + it.getKey().header().summary(),
                        () -> assertFit(nvrtc, it.getKey(), it.getValue())));
    }

    static void assertFit(Nvrtc nvrtc, KernelVariant variant, List<Launch> launches) {
        KernelSource source = KernelSource.of(variant, Target.HOPPER);
        Matcher signature = Pattern.compile("(?s)__global__.*?\\b" + variant.name() + "\\(([^)]*)\\)")
                .matcher(source.text());
        assertThat(signature.find()).as("the function %s", variant.name()).isTrue();
        String parameters = signature.group(1).replace("__grid_constant__", "");
        List<String> names = Pattern.compile("(\\w+)(,|$)")
                .matcher(parameters.replaceAll("<[^>]*>", ""))
                .results()
                .map(it -> it.group(1))
                .toList();

        Set<String> checks = new TreeSet<>();
        for (Launch launch : launches) {
            List<Struct.Member> arguments = launch.arguments().members();
            assertThat(arguments)
                    .as("the arguments of %s", variant.name())
                    .extracting(Struct.Member::name)
                    .isEqualTo(names);
            Signatures signatures = new Signatures();
            arguments.forEach(it -> signatures.check(it.name(), it));
            checks.add(signatures.asserts.toString());
        }
        String text = "%s\n%s\nvoid check_arguments(%s) {\n%s}\n"
                .formatted(source.text(), KINDS, parameters, String.join("", checks));
        new KernelSource(source.file(), text, source.headers(), source.options())
                .compile(nvrtc, "--fdevice-syntax-only");
    }

    private void check(String path, Struct.Member member) {
        require("sizeof(%s) == %d".formatted(path, member.bytes()));
        switch (member.value()) {
            case Struct.Word word -> requireKind(path, word.kind().name());
            case Struct.Mapped _ -> requireKind(path, "STRUCT");
            case long[] _ -> require("sizeof(%s[0]) %% 8 == 0".formatted(path));
            case Struct struct -> checkMembers(path, struct);
            case Struct.Array(List<Struct> elements) -> elements.forEach(it -> checkMembers(path + "[0]", it));
            default -> throw new AssertionError(member);
        }
    }

    private void checkMembers(String path, Struct struct) {
        require("sizeof(%s) == %d".formatted(path, struct.bytes()));
        for (Struct.Member member : struct.members()) {
            require("OFFSET_OF(%s, %s) == %d".formatted(typeOf(path), member.name(), member.offset()));
            check(path + "." + member.name(), member);
        }
    }

    private void requireKind(String path, String kind) {
        require("check::kind<%s> == check::%s".formatted(typeOf(path), kind));
    }

    private static String typeOf(String path) {
        return "decltype(check::unqualified(" + path + "))";
    }

    private void require(String condition) {
        asserts.append("static_assert(").append(condition).append(");\n");
    }
}
