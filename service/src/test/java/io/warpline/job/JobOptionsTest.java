package io.warpline.job;

import static io.warpline.job.BackgroundJobsTest.DOUBLE_X;
import static io.warpline.job.BackgroundJobsTest.INCREMENT;
import static io.warpline.job.BackgroundJobsTest.assertRefused;
import static io.warpline.job.BackgroundJobsTest.assertSettled;
import static io.warpline.job.JobFixture.TENANT;
import static io.warpline.job.JobFixture.until;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.LogLines;
import io.warpline.job.Job.Status;
import io.warpline.job.webhook.Receiver;
import io.warpline.problem.Code;
import io.warpline.store.StorageLocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The options {@code name}, {@code after} and {@code webhook}, against both a data folder and a cluster. */
abstract class JobOptionsTest {
    static final String CONSTANT = "{'steps': [{'id': 'y', 'op': 'abs', 'x': -1}]}";
    private static final String FAILING =
            "{'steps': [{'id': 'i', 'op': 'abs', 'x': {'dtype': 'int64', 'data': [7]}}, {'id': 'y', 'op': 'take', 'x': [1], 'indices': 'i'}]}";

    final Receiver receiver = new Receiver();
    StorageLocation location;
    JobFixture fixture;

    abstract StorageLocation newPlace();

    @BeforeEach
    void open() {
        location = newPlace();
        fixture = new JobFixture(location);
        fixture.put("x", "[1, 2]");
    }

    @AfterEach
    void close() {
        receiver.close();
        if (fixture != null) {
            fixture.close();
        }
    }

    private JobFixture restart() {
        fixture.close();
        fixture = new JobFixture(location);
        return fixture;
    }

    static String with(String document, String option) {
        return "{" + option + ", " + document.substring(1);
    }

    static String after(String document, String... ids) {
        return with(document, Stream.of(ids).collect(joining("', '", "'after': ['", "']")));
    }

    String hooked(String document) {
        return with(document, "'webhook': '" + receiver.url() + "'");
    }

    private List<String> namesWith(String part) {
        return fixture.jobs.list(new Job.Filter(TENANT, null, part), null, 10).stream()
                .map(Job::name)
                .toList();
    }

    @Test
    void aNameIsFoundByAnyPartInAnyCaseAndHasNoWildcards() {
        Stream.of("Risk nightly", "ÉTÉ 100%", "a_b", "axb")
                .forEach(name -> fixture.submit(with(CONSTANT, "'name': '" + name + "'")));
        fixture.submit(CONSTANT);

        assertThat(namesWith("NIGHT")).containsExactly("Risk nightly");
        assertThat(namesWith("été")).containsExactly("ÉTÉ 100%");
        assertThat(namesWith("%")).containsExactly("ÉTÉ 100%");
        assertThat(namesWith("a_")).containsExactly("a_b");
        assertThat(namesWith("")).hasSize(5);
    }

    @Test
    void aJobReadsWhatTheJobsBeforeItStoredThroughARestart() {
        String make = fixture.submit(with(DOUBLE_X, "'store': {'y': 'made'}"));
        String first = fixture.submit(INCREMENT);
        String second = fixture.submit(after(INCREMENT, first));
        String last =
                fixture.submit(after("{'steps': [{'id': 'y', 'op': 'add', 'a': 'x', 'b': 'made'}]}", second, make));

        assertThat(fixture.job(last).after()).containsExactly(second, make);
        assertThat(fixture.job(last).blockedBy()).containsExactlyInAnyOrder(second, make);
        assertThat(fixture.count("scheduled_tasks")).isEqualTo(2);

        assertThat(restart().start().output(last, "y")).containsExactly(5.0, 8.0);
        assertThat(fixture.job(last).blockedBy()).isEmpty();
        assertThat(fixture.count("job_dependencies")).isZero();
        assertSettled(fixture);
    }

    @Test
    void aJobWhoseTurnHasComeReadsTensorsAsOfThen() {
        String first = fixture.submit(INCREMENT);
        fixture.jobs.workers().run(first);
        String second = fixture.submit(after(DOUBLE_X, first));
        fixture.put("x", "[100]");

        assertThat(fixture.start().output(second, "y")).containsExactly(4.0, 6.0);
    }

    /** The process that ended the first job stops before it has released the second, as in a crash. */
    @Test
    void anEndIsActedOnLaterEvenIfItsJobHasBeenDeleted() {
        String first = fixture.submit(INCREMENT);
        String second = fixture.submit(after(DOUBLE_X, first));
        fixture.jobs.workers().run(first);
        fixture.delete(first);

        assertThat(restart().start().output(second, "y")).containsExactly(4.0, 6.0);
    }

    @Test
    void aConditionIsCheckedAgainstWhatTheJobsBeforeLeft() {
        String make = fixture.submit(with(CONSTANT, "'store': {'y': 'made'}"));
        String replace =
                fixture.submit(after(with(CONSTANT, "'store': {'y': {'name': 'made', 'ifMatch': '*'}}"), make));
        String create =
                fixture.submit(after(with(CONSTANT, "'store': {'y': {'name': 'made', 'ifNoneMatch': '*'}}"), make));

        assertThat(fixture.start().finish(replace).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(fixture.finish(create).problem().code()).isEqualTo(Code.PRECONDITION_FAILED);
    }

    @Test
    void aFailureOrACancelPassesDownAChainAndNothingIsStored() {
        List<String> chain = new ArrayList<>(List.of(fixture.submit(FAILING)));
        while (chain.size() < 5) {
            chain.add(fixture.submit(after(INCREMENT, chain.getLast())));
        }
        String cancelled = fixture.submit(after(INCREMENT, chain.getFirst()));
        String orphan = fixture.submit(after(INCREMENT, cancelled));
        fixture.jobs.cancel(TENANT, cancelled);
        fixture.start();

        assertThat(fixture.finish(chain.getLast()).problem().code()).isEqualTo(Code.DEPENDENCY_FAILED);
        assertThat(fixture.finish(orphan).problem().detail()).contains(cancelled, "cancelled");
        String late = fixture.submit(after(INCREMENT, chain.getFirst()));
        assertThat(fixture.job(late).problem().code()).isEqualTo(Code.DEPENDENCY_FAILED);
        assertThat(fixture.read("x")).containsExactly(1.0, 2.0);
        assertThat(fixture.count("job_dependencies")).isZero();
        assertSettled(fixture);
    }

    @Test
    void aBlockedJobTimesOutAndIsNoPartOfTheBacklogsAge() {
        fixture.stall();
        String first = fixture.start().submit(DOUBLE_X);
        String second = fixture.submit(after(with(CONSTANT, "'timeout': 3600"), first));
        fixture.awaitRunning(first);
        assertThat(fixture.jobs.queueStatus()).isEqualTo(new QueueStatus(1, 1, Duration.ZERO));
        fixture.ahead = Duration.ofHours(2);

        assertThat(fixture.finish(second).problem().detail()).contains("still waiting for the job " + first);
    }

    @Test
    void anUnknownJobOrAnotherTenantsIsRefusedAndSoIsAFaultThatShowsAtOnce() {
        String others = fixture.submit("b", JobFixture.spec(CONSTANT));
        String own = fixture.submit(CONSTANT);

        assertRefused(Code.INVALID_ARGUMENT, () -> fixture.submit(after(DOUBLE_X, own, "nothing")));
        assertRefused(Code.INVALID_ARGUMENT, () -> fixture.submit(after(DOUBLE_X, others)));
        assertRefused(Code.UNKNOWN_DEVICE, () -> fixture.submit(after(with(DOUBLE_X, "'device': 'gpu'"), own)));
        assertRefused(
                Code.SHAPE_MISMATCH,
                () -> fixture.submit(after("{'steps': [{'id': 'y', 'op': 'add', 'a': [1, 2], 'b': [1, 2, 3]}]}", own)));
        assertThat(fixture.count("jobs")).isEqualTo(2);
    }

    @Test
    void everyKindOfEndIsToldOnce() {
        String succeeded = fixture.submit(hooked(with(DOUBLE_X, "'name': 'nightly'")));
        String failed = fixture.submit(hooked(FAILING));
        String dependent = fixture.submit(hooked(after(CONSTANT, failed)));
        String cancelled = fixture.submit(hooked(CONSTANT));
        fixture.jobs.cancel(TENANT, cancelled);
        fixture.delete(cancelled);
        restart().start();

        receiver.delivery(4);
        until(() -> fixture.count("webhook_messages") == 0);
        assertThat(receiver.deliveries)
                .extracting(it ->
                        (it.json().get("type").asString() + " " + it.json().get("data")).replace('"', '\''))
                .containsExactlyInAnyOrder(
                        "job.succeeded {'id':'%s','name':'nightly','status':'succeeded'}".formatted(succeeded),
                        "job.failed {'id':'%s','status':'failed','errorCode':'invalid_data'}".formatted(failed),
                        "job.failed {'id':'%s','status':'failed','errorCode':'dependency_failed'}".formatted(dependent),
                        "job.cancelled {'id':'%s','status':'cancelled'}".formatted(cancelled));
        assertSettled(fixture);
    }

    @Test
    void aRedirectIsNotFollowedAndAMessageIsTriedForADay() {
        receiver.status = () -> 307;
        try (LogLines log = new LogLines()) {
            String id = fixture.start().submit(hooked(CONSTANT));
            log.with("Webhook failed tenant=a job=" + id + " attempt=1 cause=status_307", 1);
            fixture.ahead = Duration.ofHours(23);
            log.with("Webhook failed tenant=a job=" + id, 2);
            fixture.ahead = Duration.ofHours(24);
            log.with("Webhook given up tenant=a job=" + id, 1);

            assertThat(log.all()).noneMatch(line -> line.contains("/hook"));
            assertThat(fixture.count("webhook_messages")).isZero();
            assertThat(receiver.deliveries).hasSizeGreaterThanOrEqualTo(3).allSatisfy(delivery -> {
                assertThat(delivery.path()).isEqualTo("/hook");
                assertThat(delivery.headers().getFirst("webhook-id")).isEqualTo("msg_" + id);
                assertThat(delivery.body()).isEqualTo(receiver.delivery(1).body());
            });
        }
    }

    @Test
    void aReceiverThatIsGoneIsNotTriedAgain() {
        receiver.status = () -> 410;
        fixture.start().submit(hooked(CONSTANT));

        receiver.delivery(1);
        until(() -> fixture.count("webhook_messages") == 0);
        assertThat(receiver.deliveries).hasSize(1);
    }

    @Test
    void aSilentReceiverDelaysNoOtherTenantAndItsMessagesOutlastTheProcess() {
        var answer = new CompletableFuture<Integer>();
        receiver.status = answer::join;
        try (Receiver other = new Receiver()) {
            for (int count = 0; count < 10; count++) {
                fixture.jobs.cancel(TENANT, fixture.submit(hooked(CONSTANT)));
            }
            fixture.start();
            receiver.delivery(8);
            fixture.submit("b", JobFixture.spec(with(CONSTANT, "'webhook': '" + other.url() + "'")));
            other.delivery(1);
            restart();
        } finally {
            answer.complete(204);
        }

        assertThat(fixture.count("webhook_messages where tenant = 'a'")).isEqualTo(10);
        fixture.ahead = Duration.ofMinutes(1);
        fixture.start();
        until(() -> fixture.count("webhook_messages where tenant = 'a'") == 0);
        assertThat(receiver.deliveries.stream().map(Receiver.Delivery::body).distinct())
                .hasSize(10);
    }
}
