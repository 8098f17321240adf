package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.store.ClusterLocation;
import io.warpline.store.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;

/**
 * Opens a database and a bucket that version 0.1.0 wrote. It imported the folder of {@link FirstReleaseTest}, and then
 * put, appended to, merged and updated the tensor {@code log}. Never write them anew.
 */
class FirstReleaseClusterIT {
    @TempDir
    Path data;

    private ClusterLocation place;
    private Path dump;
    private Path bucket;

    @BeforeEach
    void fillTheBucket() throws IOException {
        place = new ClusterLocation().withNewDatabase();
        Path fixture = new ClassPathResource("cluster-of-0.1.0").getFilePath();
        dump = fixture.resolve("database.dump");
        bucket = fixture.resolve("bucket");
        upload("blobs");
    }

    private void upload(String folder) throws IOException {
        try (Stream<Path> paths = Files.walk(bucket.resolve(folder))) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                place.putObject(bucket.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
    }

    private void checkAService() {
        FirstReleaseTest.withAService(
                client -> {
                    FirstReleaseTest.check(client);
                    assertThat(client.get("/v1/tensors/log").json().get("data").valueStream())
                            .extracting(value -> value.asInt())
                            .isEqualTo(IntStream.concat(IntStream.range(0, 20), IntStream.of(99))
                                    .boxed()
                                    .toList());
                },
                place.settings("--warpline.data-dir=" + data));
    }

    @Test
    void theDatabaseOpensWholeAndIsClosedToTheFirstRelease() throws IOException {
        place.loadAsOriginal(dump);

        checkAService();

        // Version 0.1.0 does not start on a schema above 2, and names this column before it writes or removes an
        // object.
        assertThat(place.sql()
                        .sql("select max(version) from flyway_schema_history")
                        .query(Integer.class)
                        .single())
                .isGreaterThan(2);
        assertThatThrownBy(() ->
                        place.sql().sql("select created_at from blobs").query().listOfRows())
                .hasStackTraceContaining("does not exist");
    }

    @Test
    void anImportThatSharesItsKeysWithAnotherClusterServesOnlyOnceItIsForked() throws IOException {
        place.loadAsOriginal(dump);
        upload("clusters");
        assertThatThrownBy(() -> Storage.join(place.cluster(), _ -> {})).hasMessageContaining("another cluster");

        assertThat(CopyCommand.run(place.settings("fork"))).isZero();

        checkAService();
    }

    /** Version 0.1.0 recorded nothing that tells a snapshot of the server's disk from the original. */
    @Test
    void aSnapshotIsRefusedIfTheOriginalHasWrittenSince() throws IOException {
        place.loadAsOriginal(dump);
        place.putObject("blobs/00/later.safetensors", new byte[1]);

        assertThatThrownBy(() -> Storage.join(place.cluster(), _ -> {})).hasMessageContaining("behind its bucket");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fork", "takeover"})
    void itsDumpOpensWholeAfterACommand(String command) throws IOException {
        upload("clusters");
        place.restore(dump);
        assertThatThrownBy(() -> Storage.join(place.cluster(), _ -> {})).hasMessageContaining("restored from a dump");

        assertThat(CopyCommand.run(place.settings(command))).isZero();

        checkAService();
    }
}
