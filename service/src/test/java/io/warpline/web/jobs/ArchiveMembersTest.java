package io.warpline.web.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

/** Archives as people save them: with more members than a job reads, with any names, or with none. */
class ArchiveMembersTest {
    private final Client client = Service.shared().client();

    /** A checkpoint with an int8 member {@code layer0/kernel:0}, and one of a type that the service lacks. */
    private static byte[] checkpoint() {
        byte[] header = Client.json("""
                {'layer0/kernel:0': {'dtype': 'I8', 'shape': [2], 'data_offsets': [0, 2]},
                 'scales': {'dtype': 'F8_E4M3', 'shape': [1], 'data_offsets': [2, 3]}}""");
        return ByteBuffer.allocate(Long.BYTES + header.length + 3)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(header.length)
                .put(header)
                .put(new byte[] {-3, 4, 0})
                .array();
    }

    private Reply absOf(String operand) {
        String job = "{'steps': [{'id': 'y', 'op': 'abs', 'x': %s}]}".formatted(operand);
        return client.postParts("/v1/jobs", new Part("job", job), new Part("weights", checkpoint()));
    }

    private static byte[] savez(String... arrays) {
        StringBuilder members = new StringBuilder();
        for (int i = 0; i < arrays.length; i++) {
            members.append("%s'arr_%d': {'dtype': 'int32', 'data': %s}".formatted(i == 0 ? "" : ",", i, arrays[i]));
        }
        return Client.file(Format.NPZ, "{" + members + "}");
    }

    @Test
    void onlyTheMembersThatAJobReadsAreChecked() {
        assertThat(absOf("[-1.5]").output("y")).isEqualTo("float64 [1.5]");
        assertThat(absOf("'layer0/kernel:0'").output("y")).isEqualTo("int8 [3,4]");
        absOf("'scales'").problem(422, "invalid_dtype", "F8_E4M3");
    }

    @Test
    void arraysWithNoNamesAreOperandsByPosition() {
        assertThat(client.post("/v1/ops/sum", savez("[1, 2]")).result()).isEqualTo("int64 3");
        assertThat(client.post("/v1/ops/subtract", savez("[5]", "[2]")).result())
                .isEqualTo("int32 [3]");
        assertThat(client.post("/v1/ops/subtract?a=10", savez("[2]")).result()).isEqualTo("int32 [8]");
        assertThat(client.post("/v1/ops/concat", savez("[1]", "[2]", "[3]")).result())
                .isEqualTo("int32 [1,2,3]");
        client.post("/v1/ops/sum", savez("[1]", "[2]")).problem(422, "invalid_argument", "arr_1");
    }

    @Test
    void aPartsNameStandsForItsOneUnnamedArrayAndOnlyANameThatIsReadMustBeUnique() {
        String job = "{'steps': [{'id': 'y', 'op': 'subtract', 'a': '%s', 'b': 'b'}]}";
        Part a = new Part("a", savez("[5]"));
        Part b = new Part("b", savez("[2]"));

        assertThat(client.postParts("/v1/jobs", new Part("job", job.formatted("a")), a, b)
                        .output("y"))
                .isEqualTo("int32 [3]");
        client.postParts("/v1/jobs", new Part("job", job.formatted("arr_0")), a, b)
                .problem(422, "invalid_argument", "arr_0", "twice");
    }

    @Test
    void aRowUpdateTakesItsIndicesAndValuesByPosition() {
        String tensor = "/v1/tensors/by-position";
        client.send("PUT", tensor, savez("[1, 2]")).expect(201);
        client.send("PATCH", tensor + "/rows", savez("[1]", "[7]")).expect(200);
        assertThat(client.get(tensor).json().get("data")).hasToString("[1,7]");
        client.sendParts("PATCH", tensor + "/rows", new Part("values", savez("[9]")), new Part("indices", savez("[0]")))
                .expect(200);
        assertThat(client.get(tensor).json().get("data")).hasToString("[9,7]");
        client.send("DELETE", tensor, new byte[0]).expect(204);
    }
}
