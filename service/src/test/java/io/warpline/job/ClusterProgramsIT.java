package io.warpline.job;

import static io.warpline.job.BackgroundJobsTest.assertRefused;
import static io.warpline.job.JobFixture.MEMORY;
import static io.warpline.job.JobFixture.TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.json.Json;
import io.warpline.problem.Code;
import io.warpline.store.ClusterLocation;
import io.warpline.store.StorageLocation;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.Import;
import io.warpline.store.db.Database;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saved programs on PostgreSQL and S3, with a second instance. */
class ClusterProgramsIT extends SavedProgramsTest {
    @Override
    StorageLocation newPlace() {
        return new ClusterLocation();
    }

    @Test
    void anotherInstanceSeesEachPutAndDeleteAtOnce() {
        try (JobFixture other = new JobFixture(location)) {
            save(fixture, "scale_by", scaling(2));
            assertThat(call(other, "scale_by")).containsExactly(2.0, 4.0);
            save(fixture, "scale_by", scaling(3));
            assertThat(call(other, "scale_by")).containsExactly(3.0, 6.0);
            delete(fixture, "scale_by", OptionalLong.of(2));
            assertThat(call(other, "scale_by")).containsExactly(2.0, 4.0);
            delete(fixture, "scale_by", NEWEST);
            assertRefused(Code.NOT_FOUND, () -> call(other, "scale_by"));
        }
    }

    @Test
    void aCallsTimeoutHoldsWhileTheDatabaseHangs() {
        var locked = new CompletableFuture<Void>();
        var resume = new CompletableFuture<Void>();
        Thread.ofPlatform()
                .start(() -> fixture.storage.database().change(Database.Write.BOOKKEEPING, tx -> {
                    tx.sql("lock table programs").update();
                    locked.complete(null);
                    resume.join();
                }));
        locked.join();
        try {
            var fields = Map.of("timeout", Json.read("0.2", MEMORY));
            assertRefused(Code.TIMEOUT, () -> fixture.programs.require(TENANT, "scale_by", NEWEST, fields, MEMORY));
        } finally {
            resume.complete(null);
        }
    }

    @Test
    void programsAndTheirJobsPassThroughABackupAndAnImport(@TempDir Path copy) throws Exception {
        save(fixture, "gone", scaling(7));
        String id = fixture.submit(callOf(fixture, "gone"));
        delete(fixture, "gone", NEWEST);
        save(fixture, "scale_by", scaling(2));
        save(fixture, "outer", CALLER);
        ClusterLocation next = new ClusterLocation();

        assertThat(Backup.take(((ClusterLocation) location).cluster(), copy).damage())
                .isEmpty();
        assertThat(Import.run(copy, next.cluster()).damage()).isEmpty();

        try (JobFixture imported = new JobFixture(next).start()) {
            assertThat(call(imported, "outer")).containsExactly(3.0, 5.0);
            assertThat(imported.output(id, "y")).containsExactly(7.0, 14.0);
            assertThat(save(imported, "gone", scaling(1))).isEqualTo(2);
            assertRefused(Code.CONFLICT, () -> delete(imported, "scale_by", NEWEST));
        }
    }
}
