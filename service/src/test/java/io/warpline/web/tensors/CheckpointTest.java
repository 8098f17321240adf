package io.warpline.web.tensors;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Contract;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One call stores many tensors, all or none. */
class CheckpointTest {
    private static final String STORE = "/v1/tensors?prefix=model.";
    private static final String BIAS = "/v1/tensors/model.bias";
    private static final String KERNEL = "/v1/tensors/model.layer0.kernel";
    private static final String TENSORS =
            "{'bias': {'dtype': 'int8', 'data': [1]}, 'layer0/kernel': {'dtype': 'float32', 'data': [[2, 3]]}}";

    private final Client client = Service.shared().client();

    @AfterEach
    void deleteTheTensors() {
        client.send("DELETE", BIAS, new byte[0]);
        client.send("DELETE", KERNEL, new byte[0]);
    }

    private void assertStored(Reply reply) {
        new Contract(client).checkReply("POST", "/v1/tensors", reply.expect(200));
        assertThat(reply.json().get("stored").propertyNames())
                .containsExactlyInAnyOrder("model.bias", "model.layer0.kernel");
        assertThat(client.get(BIAS).text()).isEqualTo("{\"dtype\":\"int8\",\"shape\":[1],\"data\":[1]}");
        assertThat(client.get(KERNEL).text()).isEqualTo("{\"dtype\":\"float32\",\"shape\":[1,2],\"data\":[[2.0,3.0]]}");
    }

    @ParameterizedTest
    @EnumSource(names = {"SAFETENSORS", "NPZ"})
    void everyMemberOfAnArchiveIsStoredUnderThePrefix(Format format) {
        assertStored(client.post(STORE, Client.file(format, TENSORS)));
    }

    @Test
    void partsAndFieldsAreTensorsToo() {
        Reply reply = client.postParts(
                "/v1/tensors",
                new Part("prefix", "model."),
                new Part("ttl", "600"),
                new Part("bias", Client.npy("int8", "[1]")),
                new Part("layer0/kernel", Client.npy("float32", "[[2, 3]]")));
        assertStored(reply);
        assertThat(reply.json().get("stored")).allMatch(info -> info.has("expiresAt"));

        assertStored(client.post(
                "/v1/tensors?prefix=&defaultDtype=float32",
                "{'model.bias': {'dtype': 'int8', 'data': [1]}, 'model.layer0.kernel': [[2, 3]]}"));
    }

    @Test
    void aConditionThatOneTensorFailsStoresNone() {
        client.send("PUT", KERNEL, Client.json("[9]")).expect(201);

        client.post(STORE, TENSORS, "If-None-Match", "*").problem(412, "precondition_failed", "model.layer0.kernel");

        client.get(BIAS).expect(404);
        assertThat(client.get(KERNEL).json().get("data")).hasToString("[9.0]");
    }

    @Test
    void aRetryGetsTheFirstAnswer() {
        String[] headers = {"Idempotency-Key", UUID.randomUUID().toString(), "If-None-Match", "*"};
        Reply first = client.post(STORE, TENSORS, headers).expect(200);

        assertThat(client.post(STORE, TENSORS, headers).text()).isEqualTo(first.text());
        client.post(STORE, "{'bias': [2]}", headers).problem(422, "idempotency_key_reused");
        assertStored(first);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "                          | {'bias': [1]}                         | prefix is missing",
                "?prefix=model.&dryRun=true | {'bias': [1]}                         | dryRun",
                "?prefix=model.            | {'bias': [1], 'dryRun': true}         | dryRun",
                "?prefix=model.&member=bias | {'bias': [1]}                         | member",
                "?prefix=model.            | {'bias': [1], 'a b': [2]}             | is not a name",
                "?prefix=model.            | {'bias': [1], 'a/b': [2], 'a.b': [3]} | two members",
                "?prefix=model.            | {'bias': [1], 'note': 'text'}         | give values",
                "?prefix=model.            | [1]                                   | no named tensors",
                "?prefix=model.            | {}                                    | no named tensors"
            })
    void aFaultAnywhereStoresNothing(String query, String body, String phrase) {
        client.post("/v1/tensors" + (query == null ? "" : query), body).problem(422, "invalid_argument", phrase);
        client.get(BIAS).expect(404);
    }

    @Test
    void anEmptyPartIsNotPassedOver() {
        client.postParts(STORE, new Part("bias", Client.npy("int8", "[1]")), new Part("kernel", new byte[0]))
                .problem(422, "invalid_argument", "kernel");
        client.get(BIAS).expect(404);
    }

    @Test
    void tooManyTensorsAreRefused() {
        String body = IntStream.rangeClosed(0, 4096)
                .mapToObj(number -> "'t" + number + "': 1")
                .collect(joining(",", "{", "}"));
        client.post(STORE, body).problem(413, "too_large", "4096");
    }
}
