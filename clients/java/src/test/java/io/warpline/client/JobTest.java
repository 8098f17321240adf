package io.warpline.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What a job sends for Java's own values. */
class JobTest {
    private static String sent(String field, Object value) {
        return sent(Job.builder().step("y", "op", Map.of(field, value)));
    }

    private static String sent(Job.Builder job) {
        return job.build().body.chunks().stream()
                .map(chunk -> new String(chunk, ISO_8859_1))
                .collect(Collectors.joining());
    }

    @Test
    void anArrayAsAnOperandKeepsItsType() {
        assertThat(sent("x", new float[][] {{1, 2}})).contains("Dtype: float32", "Shape: [1,2]");
        assertThat(sent("x", new int[] {1})).contains("Dtype: int32");
        assertThat(sent("x", new long[] {1})).contains("Dtype: int64");
        assertThat(sent("x", List.of(new byte[3], new byte[3]))).contains("Dtype: int8", "Shape: [2,3]");
        assertThat(sent("arrays", List.of(new short[1], new boolean[2]))).contains("Dtype: int16", "Dtype: bool");
    }

    @Test
    void numbersKeepTheirSpellingAndListOptionsStayLists() {
        assertThat(sent("b", 2.0)).contains("\"b\":2.0,");
        assertThat(sent("b", List.of(2f, 2))).contains("\"b\":[2.0,2]");
        assertThat(sent("axis", new int[] {0, 2})).contains("\"axis\":[0,2]").doesNotContain("Dtype");
    }

    @Test
    void aSecondAfterAddsToTheFirst() {
        Warpline warpline = Warpline.at("http://localhost");

        assertThat(sent(Job.builder().after(warpline.job("a")).after(warpline.job("b"))))
                .contains("\"after\":[\"a\",\"b\"]");
    }

    @Test
    void aStoredTensorIsItsNameUnlessTheJobHidesThat() {
        StoredTensor items = Warpline.at("http://localhost").tensor("items");

        assertThat(sent("x", items)).contains("\"x\":\"items\"");
        Map<String, Object> reading = Map.of("x", items);
        List<UnaryOperator<Job.Builder>> hiding = List.of(
                job -> job.step("items", "abs", Map.of("x", 1)).step("y", "abs", reading),
                job -> job.step("y", "abs", reading).input("items", Tensor.of(new int[1])),
                job -> job.parameter("items", DType.INT8).step("y", "abs", reading),
                job -> job.loop("l", 1, loop -> loop.step("y", "abs", reading).carry("items", 0, "y")),
                job -> job.step("items", "abs", Map.of("x", 1)).loop("l", 1, loop -> loop.step("y", "abs", reading)));
        for (UnaryOperator<Job.Builder> job : hiding) {
            assertThatThrownBy(() -> job.apply(Job.builder()).build())
                    .hasMessageContaining("hides the stored tensor items");
        }
    }
}
