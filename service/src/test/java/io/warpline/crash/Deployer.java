package io.warpline.crash;

import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;

/**
 * Puts versions of one program, each of which adds its own number, and deletes the version before. A write that got no
 * answer is sent again under its idempotency key, so one that took effect twice would show as a gap in the numbers.
 */
final class Deployer implements Writer {
    private static final String PATH = "/v1/programs/deployed";

    /** The newest version whose put was acknowledged, and whose predecessor has been deleted. */
    private int version;

    @Override
    public void write(Client client) {
        int next = version + 1;
        String program = """
                {'parameters': {'x': {'dtype': 'int32', 'shape': []}}, 'inputs': {'own': {'dtype': 'int32', 'data': %d}},
                 'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 'own'}]}""".formatted(next);
        Reply put = client.send("PUT", PATH, json(program), "Idempotency-Key", "deploy-" + next);
        assertThat(put.expect(next == 1 ? 201 : 200).json().get("version").asInt())
                .isEqualTo(next);
        if (version > 0) {
            client.send("DELETE", PATH + "?version=" + version, new byte[0], "Idempotency-Key", "retire-" + version)
                    .expect(204);
        }
        version = next;
    }

    @Override
    public void check(Client client) {
        write(client);
        assertThat(client.get(PATH).expect(200).json().get("versions")).hasToString("[" + version + "]");
        assertThat(client.post(PATH + "?x=0", "").output("y")).isEqualTo("int32 " + version);
    }
}
