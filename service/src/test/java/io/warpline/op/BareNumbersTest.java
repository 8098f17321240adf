package io.warpline.op;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A number that comes with no type means what its writer meant by it, however it is sent. */
class BareNumbersTest {
    private static final String BYTE = "{'dtype': 'uint8', 'data': [200]}";

    private final Client client = Service.shared().client();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2                     | uint8 [144]
            [2]                   | uint8 [144]
            -0                    | uint8 [0]
            2.0                   | float64 [400.0]
            2.                    | float64 [400.0]
            2e0                   | float64 [400.0]
            20E-1                 | float64 [400.0]
            0.0                   | float64 [0.0]
            [1,2.0]               | float64 [200.0,400.0]
            2.0000000000000000000 | float64 [400.0]
            """)
    void aPointOrAnExponentMakesAFloat(String number, String product) {
        String body = "{'a': %s, 'b': %s}".formatted(BYTE, number);
        assertThat(client.post("/v1/ops/multiply", body).result()).isEqualTo(product);
        String query = number.replace("[", "%5B").replace("]", "%5D");
        assertThat(client.post("/v1/ops/multiply?b=" + query, "{'a': " + BYTE + "}")
                        .result())
                .isEqualTo(product);
        assertThat(client.postParts("/v1/ops/multiply", new Part("a", BYTE), new Part("b", number))
                        .result())
                .isEqualTo(product);
        String job =
                client.post("/v1/ops/multiply", body, "Prefer", "respond-async").header("Location");
        assertThat(client.get(job + "?wait=60").result()).isEqualTo(product);
        client.send("DELETE", job, new byte[0]).expect(204);
    }

    @Test
    void aWholeFloatServesWhereOnlyAnIntegerCan() {
        assertThat(client.post("/v1/ops/take", "{'x': [5, 6, 7], 'indices': [2.0]}")
                        .result())
                .isEqualTo("float64 [7.0]");
        assertThat(client.post("/v1/ops/full", "{'shape': [1.0], 'value': 1e2, 'dtype': 'int8'}")
                        .result())
                .isEqualTo("int8 [100]");
    }

    @Test
    void constantsThatCompareEqualStayApartInOneKernel() {
        Reply zeros = client.post("/v1/jobs", """
                {'steps': [{'id': 'signed', 'op': 'where', 'condition': [true, false], 'a': 0.0, 'b': -0.0},
                           {'id': 'y', 'op': 'divide', 'a': 1, 'b': 'signed'}]}""");
        assertThat(zeros.output("y")).isEqualTo("float64 [\"Infinity\",\"-Infinity\"]");
        Reply twos = client.post("/v1/jobs", """
                {'steps': [{'id': 'wrapped', 'op': 'multiply', 'a': %s, 'b': 2},
                           {'id': 'y', 'op': 'multiply', 'a': 'wrapped', 'b': 2.0}]}""".formatted(BYTE));
        assertThat(twos.output("y")).isEqualTo("float64 [288.0]");
        assertThat(twos.json().get("kernels")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            scale?alpha=0,5             | {'x': [10, 20]}                    | alpha
            add?b=1,2,3                 | {'a': [10, 20, 30]}                | b
            less?a=0,5                  | {'b': [10, 20]}                    | a
            clip?max=0,5                | {'x': [10, 20]}                    | max
            where?b=0,5                 | {'condition': [1, 0], 'a': 1}      | b
            full?value=0,5              | {'shape': [2]}                     | value
            sqrt?x=0,25                 | {}                                 | x
            matmul?c=0,5                | {'a': [[1]], 'b': [[1, 2]]}        | c
            take?fill=0,5               | {'x': [1, 2], 'indices': [0, -1]}  | fill
            quantile?q=0,1              | {'x': [1, 2]}                      | q
            random_uniform?high=0,5     | {'shape': [2]}                     | high
            random_uniform?shape=1,000  | {}                                 | shape
            """)
    void aDecimalCommaIsNotAList(String call, String body, String field) {
        assertThat(client.post("/v1/ops/" + call, body)
                        .problem(422, "invalid_argument")
                        .get("field")
                        .asString())
                .isEqualTo(field);
    }

    @Test
    void listsThatCanBeNothingElseNeedNoBrackets() {
        assertThat(client.post("/v1/ops/scale?alpha=%5B0,5%5D", "[10, 20]").result())
                .isEqualTo("float64 [0.0,100.0]");
        assertThat(client.post("/v1/ops/sum?axis=0,2", "[[[1, 2]], [[3, 4]]]").result())
                .isEqualTo("float64 [10.0]");
        assertThat(client.post("/v1/ops/take?indices=1,0", "[10, 20]").result()).isEqualTo("float64 [20.0,10.0]");
        assertThat(client.post(
                                "/v1/ops/search?allow=3,7&k=1",
                                "{'queries': [1], 'corpus': [[9], [1]], 'labels': [1, 7]}")
                        .output("indices"))
                .isEqualTo("int64 [1]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "start=1800000000000000001&stop=1800000000000000004",
                "start=1800000000000000000&stop=1800000000000000003",
                "start=-9007199254740992&stop=-9007199254740995&step=-1",
                "start=254&stop=257&dtype=uint8",
                "start=65000&stop=70000&dtype=float16"
            })
    void aRangeIsRefusedIfItsTypeWouldChangeIt(String query) {
        client.post("/v1/ops/arange?" + query, "").problem(422, "invalid_data", "dtype");
    }
}
