package io.warpline.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.executor.JobListener.Failure;
import io.warpline.problem.Code;
import io.warpline.store.Storage;
import io.warpline.store.StorageLocation;
import io.warpline.store.db.Database.Write;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The tests of usage that run against both a data folder and a cluster. A second ledger stands for another process. */
abstract class UsageLedgerTest {
    private static final LocalDate MONDAY = LocalDate.parse("2026-03-02");
    private static final LocalDate TUESDAY = MONDAY.plusDays(1);

    private final UsageCounters counters = new UsageCounters();
    private volatile Instant now = Instant.parse("2026-03-02T23:59:59Z");
    private Storage storage;
    private UsageLedger ledger;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        storage = newPlace().open(InstantSource.system(), _ -> {}, _ -> {});
        ledger = ledger(counters);
    }

    @AfterEach
    void close() {
        if (storage != null) {
            storage.close();
        }
    }

    private UsageLedger ledger(UsageCounters of) {
        return new UsageLedger(of, storage.database(), () -> now);
    }

    private static Usage bytesIn(long bytes) {
        return new Usage(0, 0, bytes, 0);
    }

    private static Map<LocalDate, Usage> days(UsageLedger reader) {
        return reader.read("a", MONDAY, TUESDAY).get("a");
    }

    private void execute(String sql) {
        storage.database().change(Write.BOOKKEEPING, tx -> tx.sql(sql).update());
    }

    @Test
    void processesAddUpAndEachSeesItsOwnBeforeItIsSaved() {
        UsageCounters elsewhere = new UsageCounters();
        UsageLedger other = ledger(elsewhere);
        counters.countTransfer("a", 1, 0);
        counters.countTransfer("b", 1000, 0);
        elsewhere.countTransfer("a", 10, 0);
        assertThat(days(ledger)).isEqualTo(Map.of(MONDAY, bytesIn(1)));

        ledger.save();
        other.close();
        counters.countTransfer("a", 100, 0);

        assertThat(days(ledger)).isEqualTo(Map.of(MONDAY, bytesIn(111)));
        assertThat(days(other)).isEqualTo(Map.of(MONDAY, bytesIn(11)));
        assertThat(ledger.read("a", MONDAY, MONDAY)).containsOnlyKeys("a");
        assertThat(other.read(null, MONDAY, MONDAY)).containsOnlyKeys("a", "b");
        assertThat(ledger.read(null, TUESDAY, TUESDAY)).isEmpty();
    }

    @Test
    void useKeepsItsDayThroughAnOutageAndAClockThatIsSetBack() {
        counters.countTransfer("a", 1, 0);
        execute("alter table daily_usage rename to away");
        assertThatThrownBy(ledger::save).isInstanceOf(RuntimeException.class);
        execute("alter table away rename to daily_usage");
        now = now.plusSeconds(1);
        counters.countTransfer("a", 10, 0);
        ledger.save();
        now = now.minusSeconds(1);
        counters.countTransfer("a", 100, 0);
        ledger.save();

        Map<LocalDate, Usage> expected = Map.of(MONDAY, bytesIn(1), TUESDAY, bytesIn(110));
        assertThat(days(ledger)).isEqualTo(expected);
        assertThat(days(ledger(new UsageCounters()))).isEqualTo(expected);
    }

    @Test
    void aFailedJobCountsOnlyIfItReachedADevice() {
        counters.failed(new Failure("a", "1", "abs", "cpu", Code.QUEUE_FULL, 9, 0));
        counters.failed(new Failure("a", "2", "abs", "cpu", Code.TIMEOUT, 9, 7));

        assertThat(days(ledger)).isEqualTo(Map.of(MONDAY, new Usage(1, 7, 0, 0)));
    }

    @Test
    void nothingIsLostBetweenCountsAndSaves() {
        var counting = CompletableFuture.runAsync(
                () -> IntStream.range(0, 1_000_000).parallel().forEach(_ -> counters.countTransfer("a", 1, 0)));
        while (!counting.isDone()) {
            ledger.save();
        }
        ledger.close();

        assertThat(days(ledger(new UsageCounters()))).isEqualTo(Map.of(MONDAY, bytesIn(1_000_000)));
    }
}
