package io.warpline.job;

import static io.warpline.job.BackgroundJobsTest.INCREMENT;
import static io.warpline.job.BackgroundJobsTest.assertSettled;
import static io.warpline.job.JobFixture.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.ClusterLocation;
import io.warpline.store.StorageLocation;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.Import;
import io.warpline.usage.Usage;
import io.warpline.usage.UsageCounters;
import io.warpline.usage.UsageLedger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterJobOptionsIT extends JobOptionsTest {
    @Override
    StorageLocation newPlace() {
        return new ClusterLocation();
    }

    @Test
    void blockedJobsMessagesAndUsageComeThroughABackupAndAnImport(@TempDir Path backup) throws Exception {
        String first = fixture.submit(INCREMENT);
        String second = fixture.submit(hooked(after(with(INCREMENT, "'name': 'second'"), first)));
        fixture.jobs.cancel(JobFixture.TENANT, fixture.submit(hooked(CONSTANT)));
        UsageCounters counters = new UsageCounters();
        counters.countTransfer("a", 3, 4);
        new UsageLedger(counters, fixture.storage.database(), () -> Instant.EPOCH).close();

        Backup.take(((ClusterLocation) location).cluster(), backup);
        ClusterLocation restored = new ClusterLocation();
        Import.run(backup, restored.cluster());

        try (JobFixture other = new JobFixture(restored).start()) {
            assertThat(other.output(second, "y")).containsExactly(3.0, 4.0);
            assertThat(other.job(second).name()).isEqualTo("second");
            receiver.delivery(2);
            UsageLedger ledger = new UsageLedger(counters, other.storage.database(), () -> Instant.EPOCH);
            assertThat(ledger.read("a", LocalDate.EPOCH, LocalDate.EPOCH)
                            .get("a")
                            .values())
                    .containsExactly(new Usage(0, 0, 3, 4));
        }
    }

    /** Each job is submitted while the one before it may be ending, on either instance. */
    @Test
    void aChainAcrossInstancesRunsInOrderAndEachEndIsToldOnce() {
        try (JobFixture other = new JobFixture(location).start()) {
            String last = fixture.start().submit(hooked(INCREMENT));
            for (int count = 1; count < 30; count++) {
                last = (count % 2 == 0 ? fixture : other).submit(hooked(after(INCREMENT, last)));
                if (count % 3 == 0) {
                    fixture.finish(last);
                }
            }

            assertThat(other.output(last, "y")).containsExactly(31.0, 32.0);
            until(() -> fixture.count("webhook_messages") == 0);
            assertThat(receiver.deliveries).hasSize(30);
            assertSettled(fixture);
        }
    }
}
