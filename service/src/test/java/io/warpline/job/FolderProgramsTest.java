package io.warpline.job;

import static io.warpline.job.BackgroundJobsTest.assertRefused;
import static io.warpline.job.JobFixture.TENANT;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.store.StorageLocation;
import io.warpline.store.backup.Backup;
import io.warpline.store.db.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class FolderProgramsTest extends SavedProgramsTest {
    private static final int WRITE_STEPS = 5;

    @TempDir
    Path folder;

    @Override
    StorageLocation newPlace() {
        return new StorageLocation.Folder(folder.resolve("data"));
    }

    /** The files as they are at a step are what {@code kill -9} would leave there. */
    @Test
    void aCrashAtAnyStepLeavesWholeVersionsAndNoStrayFile() throws IOException {
        save(fixture, "scale_by", scaling(2));
        List<Path> crashes = new ArrayList<>();
        fixture.observer = step -> {
            crashes.add(folder.resolve(crashes.size() + " " + step));
            FileSystemUtils.copyRecursively(folder.resolve("data"), crashes.getLast());
        };
        save(fixture, "scale_by", scaling(3));
        fixture.observer.at("put");
        delete(fixture, "scale_by", OptionalLong.of(1));
        fixture.observer.at("deleted");
        sweep();

        assertThat(crashes).hasSize(WRITE_STEPS + 2 + 2);
        for (int step = 0; step < crashes.size(); step++) {
            StorageLocation left = new StorageLocation.Folder(crashes.get(step));
            List<Long> versions =
                    step < WRITE_STEPS ? List.of(1L) : step == WRITE_STEPS ? List.of(1L, 2L) : List.of(2L);
            try (JobFixture restarted = new JobFixture(left)) {
                restarted.storage.sweep();
                assertThat(restarted.storage.programs().versions(TENANT, "scale_by"))
                        .isEqualTo(versions);
                assertThat(call(restarted, "scale_by")).first().isEqualTo(versions.getLast() + 1.0);
                assertThat(left.files()).hasSameSizeAs(versions);
                assertThat(save(restarted, "scale_by", scaling(9))).isEqualTo(versions.getLast() + 1);
            }
        }
    }

    @Test
    void aDiskThatFillsRefusesThePutAndUsesNoNumber() {
        fixture.observer = step -> {
            if (step.equals("half written")) {
                throw new IOException("No space left on device");
            }
        };
        assertRefused(Code.STORAGE_FULL, () -> save(fixture, "scale_by", scaling(2)));

        fixture.observer = _ -> {};
        assertThat(save(fixture, "scale_by", scaling(2))).isEqualTo(1);
    }

    /** The library's connection changes the records with no write of ours, so only a cache can still answer. */
    @Test
    void aCallThatComesAgainReadsNoRecord() throws Exception {
        fixture.put("offset", "[100]");
        save(fixture, "scale_by", scaling(2));
        save(fixture, "outer", CALLER.replace("'b': 1", "'b': 'offset'"));
        call(fixture, "outer");
        try (var connection = fixture.storage.database().dataSource().getConnection()) {
            for (String table : List.of("programs", "pieces", "tensors", "blobs")) {
                Database.execute(connection, "alter table %1$s rename to hidden_%1$s".formatted(table));
            }
        }

        assertThat(call(fixture, "outer")).containsExactly(102.0, 104.0);
    }

    @Test
    void aBackupHasThePrograms() throws IOException {
        save(fixture, "scale_by", scaling(2));
        save(fixture, "outer", CALLER);

        assertThat(Backup.take(folder.resolve("data"), folder.resolve("copy")).damage())
                .isEmpty();

        try (JobFixture restored = new JobFixture(new StorageLocation.Folder(folder.resolve("copy")))) {
            assertThat(call(restored, "outer")).containsExactly(3.0, 5.0);
            assertRefused(Code.CONFLICT, () -> delete(restored, "scale_by", NEWEST));
        }
    }

    @Test
    void anOpThatCameLaterYieldsToAProgramOfItsName() {
        assertRefused(Code.INVALID_ARGUMENT, () -> fixture.programs.requireName(TENANT, "abs"));
        save(fixture, "abs", scaling(2)); // as a release with no such op would have
        restart();

        fixture.programs.requireName(TENANT, "abs");
        assertThat(fixture.programs.opNamed(TENANT, "abs")).isEmpty();
        assertThat(fixture.programs.opNamed("b", "abs")).isPresent();
        delete(fixture, "abs", NEWEST);
        assertThat(fixture.programs.opNamed(TENANT, "abs")).isPresent();
    }
}
