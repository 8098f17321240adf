package io.warpline.job;

import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.Job.Status;
import io.warpline.store.StorageLocation;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database.Write;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class FolderJobsTest extends BackgroundJobsTest {
    @TempDir
    Path folder;

    @Override
    StorageLocation newPlace() {
        return new StorageLocation.Folder(folder.resolve("data"));
    }

    /** The files as they are at a step are what {@code kill -9} would leave there. */
    @Test
    void afterACrashAtAnyStepAnAcceptedJobTakesEffectOnce() throws IOException {
        List<Path> crashes = new ArrayList<>();
        fixture.observer = step -> {
            crashes.add(folder.resolve(crashes.size() + " " + step));
            FileSystemUtils.copyRecursively(folder.resolve("data"), crashes.getLast());
        };
        String id = fixture.submit(INCREMENT);
        int unaccepted = crashes.size();
        fixture.observer.at("accepted");
        fixture.jobs.workers().run(id);
        fixture.observer.at("succeeded");
        fixture.storage.sweep();

        assertThat(crashes).hasSize(5 + 1 + 2 * 5 + 1 + 2);
        for (Path crash : crashes) {
            try (JobFixture restarted = new JobFixture(new StorageLocation.Folder(crash)).start()) {
                if (crashes.indexOf(crash) < unaccepted) {
                    assertThat(restarted.count("jobs")).isZero();
                    assertThat(restarted.read("x")).containsExactly(1.0, 2.0);
                } else {
                    assertThat(restarted.output(id, "y")).as("%s", crash).containsExactly(2.0, 3.0);
                    assertThat(restarted.read("x")).as("%s", crash).containsExactly(2.0, 3.0);
                }
                assertSettled(restarted);
            }
        }
    }

    /** The document is what release 0.1.0 kept of {@code add?b=2}, which it wrote as a float. */
    @Test
    void aJobThatTheFirstReleaseQueuedKeepsItsIntegers() {
        byte[] text = """
                {"steps":[{"id":"i","op":"arange","stop":2.0,"dtype":"int64"},{"id":"y","op":"add","a":"i","b":2.0}],
                 "outputs":["y"],"device":"auto","defaultDtype":"float64"}""".getBytes(UTF_8);
        HostTensor document =
                HostTensor.allocate(new TensorType(DType.UINT8, Shape.of(text.length)), JobFixture.MEMORY);
        document.data().copyFrom(MemorySegment.ofArray(text));
        String id = fixture.submit(DOUBLE_X);
        var members = new LinkedHashMap<>(Map.of("job.json", Content.of(document)));
        try (StagedBlob blob =
                fixture.storage.blobs().stage(TENANT, Map.of("job", id), members, Blobs.Admission.ALWAYS)) {
            fixture.storage
                    .database()
                    .write(
                            Write.ADDING,
                            tx -> tx.sql("update jobs set request_blob = ?")
                                    .param(blob.makeLive(tx).path())
                                    .update());
        }

        assertThat(fixture.start().output(id, "y")).containsExactly(2.0, 3.0);
        assertThat(fixture.jobs
                        .result(TENANT, id, JobFixture.MEMORY)
                        .outputTypes()
                        .get("y")
                        .dtype())
                .isEqualTo(DType.INT64);
    }

    @Test
    void aJobWhoseResultsFindNoRoomSaysSoAndRunsAgain() {
        String id = fixture.submit(INCREMENT);
        fixture.observer = step -> {
            if (step.equals("half written")) {
                throw new IOException("No space left on device");
            }
        };
        fixture.start();
        until(() -> fixture.job(id).problem() != null);
        assertThat(fixture.job(id).status().isFinished()).isFalse();
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);

        fixture.observer = _ -> {};
        assertThat(fixture.output(id, "y")).containsExactly(2.0, 3.0);
        assertThat(fixture.job(id).problem()).isNull();
        assertSettled(fixture);
    }

    @Test
    void aJobWaitsForAFullQueue() {
        CountDownLatch release = restart(1, 1).start().stall();
        String running = fixture.submit(DOUBLE_X);
        fixture.awaitRunning(running);
        var call = CompletableFuture.supplyAsync(() -> fixture.run(JobFixture.spec(DOUBLE_X)));
        until(() -> fixture.pool.executors().getFirst().status().waitingJobs() == 1);
        String refused = fixture.submit(DOUBLE_X);
        assertThat(fixture.jobs
                        .await(TENANT, refused, Duration.ofMillis(300), JobFixture.MEMORY)
                        .status())
                .isEqualTo(Status.QUEUED);

        release.countDown();
        assertThat(fixture.output(refused, "y"))
                .isEqualTo(JobFixture.values(call.join().outputs().get("y")));
    }
}
