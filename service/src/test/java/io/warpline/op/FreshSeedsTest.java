package io.warpline.op;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A draw with no seed takes a fresh one, and the reply says which. */
class FreshSeedsTest {
    private final Client client = Service.shared().client();

    @ParameterizedTest
    @ValueSource(strings = {"random_normal?shape=4", "random_uniform?shape=4", "random_integers?shape=4&high=1000000"})
    void theSeedInTheReplyRepeatsTheDraw(String call) {
        Reply first = client.post("/v1/ops/" + call, "");
        assertThat(client.post("/v1/ops/" + call, "").result()).isNotEqualTo(first.result());
        long seed = first.json().at("/seeds/result").asLong();
        assertThat(first.header("Warpline-Seeds")).isEqualTo("result=" + seed);

        Reply again = client.post("/v1/ops/" + call + "&seed=" + seed, "");
        assertThat(again.result()).isEqualTo(first.result());
        assertThat(again.json().has("seeds")).isFalse();
    }

    @Test
    void twoDrawsOfOneJobDiffer() {
        JsonNode reply = client.post("/v1/jobs", """
                {'steps': [{'id': 'a', 'op': 'random_normal', 'shape': [3]}, {'id': 'b', 'op': 'random_normal', 'shape': [3]},
                           {'id': 'y', 'op': 'subtract', 'a': 'a', 'b': 'b'}]}""").expect(200).json();
        assertThat(reply.at("/outputs/y/data")).hasSize(3).noneMatch(value -> value.asDouble() == 0);
        assertThat(reply.get("seeds").propertyNames()).containsExactly("a", "b");
    }
}
