package io.warpline.format.binary;

import static io.warpline.format.CodecFixture.assertRefused;
import static io.warpline.format.CodecFixture.bytes;
import static io.warpline.format.CodecFixture.decode;
import static io.warpline.format.CodecFixture.members;
import static io.warpline.format.CodecFixture.single;
import static io.warpline.format.CodecFixture.tensor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Files that other projects wrote, against what NumPy reads from them. */
@EnabledIfEnvironmentVariable(
        named = "WARPLINE_FIXTURES",
        matches = ".+",
        disabledReason = "WARPLINE_FIXTURES is not set")
class PublicFilesTest {
    @TestFactory
    Stream<DynamicTest> everyFileIsReadOrRefused() {
        Path folder = Path.of(System.getenv("WARPLINE_FIXTURES"), "public");
        return JsonMapper.shared().readTree(folder.resolve("expected.json")).properties().stream()
                .map(file -> dynamicTest(file.getKey(), () -> check(folder.resolve(file.getKey()), file.getValue())));
    }

    private static void check(Path file, JsonNode expected) throws Exception {
        Payload payload = decode(Files.readAllBytes(file));
        JsonNode arrays = expected.has("arrays") ? expected.get("arrays") : expected.get("members");
        assertThat(payload instanceof Payload.Archive ? members(payload).size() : 1)
                .isEqualTo(arrays.size());
        for (JsonNode array : arrays) {
            Value value = array.get("name").isNull()
                    ? single(payload)
                    : members(payload).get(array.get("name").asString());
            if (array.has("refuse")) {
                assertRefused(
                        Code.INVALID_DTYPE, array.get("refuse").asString().replaceAll(".*: ", ""), value::operand);
                continue;
            }
            var tensor = tensor(value);
            assertThat(tensor.dtype()).hasToString(array.get("dtype").asString());
            assertThat(tensor.shape().toList())
                    .isEqualTo(array.get("shape")
                            .valueStream()
                            .map(JsonNode::asLong)
                            .toList());
            assertThat(HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes(tensor))))
                    .isEqualTo(array.get("sha256").asString());
        }
    }
}
