package io.warpline.op;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.op.catalogue.Catalogue;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds every op on the CPU to results that NumPy wrote. {@code python -m conformance.numpy_cases} writes them. */
class NumpyCasesTest {
    private final List<JsonNode> cases;

    NumpyCasesTest() throws IOException {
        cases = new ClassPathResource("numpy-cases.jsonl")
                .getContentAsString(UTF_8)
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }

    @Test
    void everyOutputOfEveryOpHasACase() {
        List<String> checked = cases.stream()
                .flatMap(it -> it.path("outputs").propertyNames().stream()
                        .map(output -> it.get("op").asString() + "." + output))
                .toList();
        assertThat(Catalogue.ops())
                .flatMap(op ->
                        op.outputs().stream().map(it -> op.name() + "." + it).toList())
                .filteredOn(output -> !checked.contains(output))
                .as("outputs that need a case in conformance/numpy_cases")
                .isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> theCpuAnswersAsNumpyDoes() {
        Client client = Service.shared().client();
        return IntStream.range(0, cases.size())
                .mapToObj(index -> dynamicTest(
                        "%s, on line %d".formatted(cases.get(index).get("op").asString(), index + 1),
                        () -> check(client, cases.get(index))));
    }

    private static void check(Client client, JsonNode given) {
        String op = given.get("op").asString();
        String call = op + " of " + given.get("fields");
        Reply reply =
                client.post("/v1/ops/" + op + "?device=cpu", given.get("fields").toString());
        if (given.has("refused")) {
            assertThat(reply.status()).as("%s gave %s", call, reply.text()).isEqualTo(422);
            return;
        }
        assertThat(reply.status()).as("%s gave %s", call, reply.text()).isEqualTo(200);
        JsonNode outputs = reply.json().get("outputs");
        given.get("outputs").forEachEntry((name, expected) -> compare(outputs.get(name), expected, call));
    }

    private static void compare(JsonNode got, JsonNode expected, String call) {
        assertThat(got.get("dtype")).as(call).isEqualTo(expected.get("dtype"));
        assertThat(got.get("shape")).as(call).isEqualTo(expected.get("shape"));
        DType type = DType.named(expected.get("dtype").asString());
        if (!type.isInexact()) {
            assertThat(elements(got.get("data")).map(JsonNode::asString))
                    .as(call)
                    .containsExactlyElementsOf(elements(expected.get("data"))
                            .map(JsonNode::asString)
                            .toList());
            return;
        }
        double[] values = floats(got, type);
        double[] truth = floats(expected, type);
        if (!expected.has("tolerance")) {
            assertThat(values).as(call).isEqualTo(truth); // This tells -0.0 from 0.0, and NaN equals NaN.
            return;
        }
        if (expected.has("signAxis")) {
            values = startingPositive(
                    values,
                    got.get("shape").get(1).asInt(),
                    expected.get("signAxis").asInt());
        }
        double scale = Arrays.stream(truth)
                .filter(Double::isFinite)
                .map(Math::abs)
                .max()
                .orElse(0);
        assertThat(values)
                .as(call)
                .containsExactly(truth, within(expected.get("tolerance").asDouble() * scale));
    }

    private static Stream<JsonNode> elements(JsonNode data) {
        return data.isArray() ? data.valueStream().flatMap(NumpyCasesTest::elements) : Stream.of(data);
    }

    /** JSON has only as many digits as name a value in its own type. The imaginary parts follow the real ones. */
    private static double[] floats(JsonNode tensor, DType type) {
        return (type.isComplex() ? Stream.of("real", "imag") : Stream.of("data"))
                .flatMap(part -> elements(tensor.get(part)))
                .mapToDouble(it -> Scalar.of(type.partType(), Double.parseDouble(it.asString()))
                        .asDouble())
                .toArray();
    }

    /** A matrix whose vectors along an axis are turned so that each starts with a positive element. */
    private static double[] startingPositive(double[] matrix, int columns, int axis) {
        return IntStream.range(0, matrix.length)
                .mapToDouble(at -> matrix[at] * Math.signum(matrix[axis == 0 ? at % columns : at - at % columns]))
                .toArray();
    }
}
