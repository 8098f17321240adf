package io.warpline.backend.cuda.worker;

import static io.warpline.backend.cuda.worker.KernelService.printed;
import static io.warpline.backend.cuda.worker.KernelService.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.web.Reply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How workers start, take turns and end, on the stand-in driver. There may be two, and there are two lanes for their jobs. */
class WorkerLifeIT {
    private static final long WORKER_BYTES = 680L << 20;
    private static final int LONG_MILLIS = 50_000;

    private static KernelService service;
    private static KernelService.Tenant ann;
    private static KernelService.Tenant bob;
    private static KernelService.Tenant cat;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        service = new KernelService(
                folder,
                "--warpline.kernels.workers=2",
                "--warpline.kernels.idle-time=3s",
                "--warpline.lanes=4",
                "--warpline.jobs.workers=4");
        ann = service.ann;
        bob = service.bob;
        cat = service.cat;
        for (KernelService.Tenant tenant : List.of(ann, bob, cat)) { // Compiling is no part of what is timed.
            tenant.call("spin", "0").expect(200);
            assertAdds(tenant, 0);
        }
    }

    @AfterAll
    static void stop() {
        if (service != null) {
            service.close();
        }
    }

    @AfterEach
    void idleWorkersEndAndMemoryReturnsToItsBaseline() throws Exception {
        until(() -> service.gauge("/memory/usedBytes") == 0);
        assertThat(service.workers()).isEmpty();
        assertThat(service.arenas()).isZero();
        assertThat(service.process().output()).doesNotContain("ERROR");
    }

    private static void assertAdds(KernelService.Tenant tenant, int amount) {
        Reply reply = tenant.call("add_to", "{'output': 'y', 'from': [1]}, %d, 1".formatted(amount));
        assertThat(reply.output("y")).isEqualTo("int32 [%d]".formatted(amount + 1));
    }

    /** Starts a long kernel in a worker that is ready for it, and gives its job's path. */
    private static String keepBusy(KernelService.Tenant tenant) {
        tenant.call("spin", "0").expect(200);
        String job = tenant.spinInBackground(LONG_MILLIS);
        tenant.awaitStatus(job, "running");
        return job;
    }

    private static void cancel(KernelService.Tenant tenant, String job) {
        tenant.send("POST", job + "/cancel", "");
        tenant.awaitStatus(job, "cancelled");
    }

    @Test
    void aTenantsJobsShareOneWorkerWhoseMemoryIsCounted() {
        assertAdds(ann, 1);
        List<ProcessHandle> first = service.workers();
        assertAdds(ann, 2);
        assertThat(service.workers()).hasSize(1).isEqualTo(first);
        assertThat(service.gauge("/memory/usedBytes")).isEqualTo(WORKER_BYTES);
    }

    @Test
    void aTimeoutEndsARunningKernelWithinASecond() {
        ann.call("spin", "0").expect(200);
        long began = System.nanoTime();
        ann.launch("spin", "'threads': 1, 'timeout': 1, 'arguments': [%d]".formatted(LONG_MILLIS))
                .problem(504, "timeout");
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(2));
        assertThat(service.workers()).isEmpty();
    }

    @Test
    void aCancelEndsARunningKernelWithinASecondAndTheNextJobGetsANewWorker() throws Exception {
        String job = keepBusy(ann);
        ProcessHandle worker = service.workers().getFirst();
        until(() -> KernelService.isInKernel(worker));
        CompletableFuture<Reply> waiting = ann.callLater("flood", "1");
        until(() -> service.gauge("/queue/waitingJobs") == 1);

        ann.send("POST", job + "/cancel", "");
        await().atMost(Duration.ofSeconds(1)).until(() -> !worker.isAlive());
        ann.awaitStatus(job, "cancelled");
        assertThat(printed(waiting.join())).isEqualTo("line 0\n");
    }

    @Test
    void aJobThatIsStoppedWhileItsWorkerStartsLeavesNothingBehind() {
        ann.launch("spin", "'threads': 1, 'timeout': 0.1, 'arguments': [%d]".formatted(LONG_MILLIS))
                .problem(504, "timeout");
    }

    @Test
    void aWorkerThatIsKilledFromOutsideCostsAtMostItsRunningJob() {
        assertAdds(ann, 1);
        ProcessHandle idle = service.workers().getFirst();
        idle.destroyForcibly();
        until(() -> !idle.isAlive());
        assertAdds(ann, 2);

        String job = keepBusy(ann);
        ProcessHandle busy = service.workers().getFirst();
        until(() -> KernelService.isInKernel(busy));
        busy.destroyForcibly();
        assertThat(ann.awaitStatus(job, "failed").at("/error/detail").asString())
                .contains("ended without an answer");
    }

    @Test
    void jobsThatWaitForTheirTenantsWorkerHoldNoLane() {
        String job = keepBusy(ann);
        List<CompletableFuture<Reply>> waiting =
                Stream.generate(() -> ann.callLater("spin", "0")).limit(5).toList();
        until(() -> service.gauge("/queue/waitingJobs") == 5);
        assertThat(service.gauge("/queue/runningJobs")).isOne();
        assertAdds(bob, 1);

        cancel(ann, job);
        waiting.forEach(reply -> reply.join().expect(200));
    }

    @Test
    void aNewcomerWaitsForABusyWorkerAndTakesTheIdleOnesPlace() {
        String anns = keepBusy(ann);
        String bobs = keepBusy(bob);
        CompletableFuture<Reply> cats = cat.callLater("spin", "0");
        until(() -> service.gauge("/queue/waitingJobs") == 1);
        assertThat(service.workers()).hasSize(2);
        cancel(bob, bobs);
        cats.join().expect(200);

        List<ProcessHandle> before = service.workers();
        assertAdds(bob, 1);
        assertThat(service.workers()).hasSize(2).filteredOn(before::contains).hasSize(1);
        assertThat(ann.get(anns).json().get("status").asString()).isEqualTo("running");
        cancel(ann, anns);
    }

    @Test
    void moreTenantsThanWorkersAllGetTheirTurns() {
        Stream.of(ann, bob, cat, ann, bob, cat)
                .map(tenant -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 3).forEach(amount -> {
                            assertAdds(tenant, amount);
                            assertThat(service.gauge("/memory/usedBytes")).isLessThan(3 * WORKER_BYTES);
                        }),
                        Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Test
    void aLoopLetsItsTenantsOtherLaunchesInAndOutlivesTheirFaults() {
        String loop = ann.submit("/v1/jobs", """
                {'inputs': {'x': {'dtype': 'int32', 'data': [1, 2]}}, 'outputs': ['l.y'],
                 'steps': [{'id': 'l', 'op': 'loop', 'carry': {'y': 'x'}, 'maxIterations': 100000, 'next': {'y': 'k.z'}, 'steps': [
                     {'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'add_to', 'threads': 2,
                      'arguments': [{'output': 'z', 'from': 'y'}, 1, 2]},
                     {'id': 's', 'op': 'launch', 'source': SOURCE, 'entry': 'spin', 'threads': 1, 'arguments': [5]}]}]}""");
        ann.awaitStatus(loop, "running");
        assertAdds(ann, 1);
        ann.call("bad_address", "").problem(422, "kernel_failed");
        ann.send("PUT", "/v1/tensors/late", "{'dtype': 'int32', 'data': [1]}").expect(201);
        assertThat(ann.call("add_to", "{'output': 'y', 'from': 'late'}, 2, 1").output("y"))
                .isEqualTo("int32 [3]");
        ann.send("DELETE", "/v1/tensors/late", "");
        assertThat(ann.get(loop).json().get("status").asString()).isEqualTo("running");
        cancel(ann, loop);
    }

    @Test
    void oneTenantsFaultsNeverReachAnother() {
        AtomicBoolean over = new AtomicBoolean();
        assertAdds(bob, 0);
        List<ProcessHandle> bobs = service.workers();
        CompletableFuture<Void> steady = CompletableFuture.runAsync(
                () -> {
                    for (int amount = 0; !over.get(); amount++) {
                        assertAdds(bob, amount);
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
                    }
                },
                Thread::startVirtualThread);
        try {
            for (int round = 0; round < 5; round++) {
                ann.call("bad_address", "")
                        .problem(422, "kernel_failed", "CUDA_ERROR_ILLEGAL_ADDRESS (700)", "memcheck");
                ann.call("expect_below", "1, 0").problem(422, "kernel_failed", "assert");
                ann.launch("spin", "'threads': 1, 'timeout': 1, 'arguments': [%d]".formatted(LONG_MILLIS))
                        .problem(504, "timeout");
            }
        } finally {
            over.set(true);
        }
        steady.join();
        assertThat(service.workers()).containsAll(bobs);
    }

    @Test
    void aLargeLaunchHasAnArenaOfItsOwnForAsLongAsItRuns() {
        String large =
                "{'steps': [{'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'write_at', 'threads': 1, 'arguments': "
                        + "[{'output': 'a', 'shape': [40000001]}, {'output': 'b', 'shape': [40000001]}, %d]}], 'outputs': []}";
        ann.send("POST", "/v1/jobs", large.formatted(40000000)).expect(200);
        assertThat(service.arenas()).isZero();
        ann.send("POST", "/v1/jobs", large.formatted(40000001))
                .problem(422, "kernel_failed", "just past the end", "\"b\"");
    }

    @Test
    void anIdleWorkerGivesItsMemoryToAJobAndThePoolGivesItsToAnArena() {
        assertAdds(ann, 1);
        bob.send("POST", "/v1/jobs", """
                {'steps': [{'id': 'all', 'op': 'full', 'shape': 1850000000, 'value': 1, 'dtype': 'int8'},
                           {'id': 'first', 'op': 'slice', 'x': 'all', 'stop': 8}]}""").expect(200);
        assertThat(service.workers()).isEmpty();

        ann.send("POST", "/v1/jobs", """
                {'steps': [{'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'peek', 'threads': 1,
                            'arguments': [{'output': 'x', 'shape': [80000000]}, 0]}], 'outputs': []}""").expect(200);
    }

    @Test
    void aJobThatFitsOnlyWithoutItsWorkersCopiesIsRefusedAtOnce() {
        ann.send("POST", "/v1/jobs", """
                {'steps': [{'id': 'k', 'op': 'launch', 'source': SOURCE, 'entry': 'peek', 'threads': 1,
                            'arguments': [{'output': 'x', 'shape': [200000000]}, 0]}], 'outputs': []}""").problem(413, "too_large", "the process that runs its kernel");
        assertThat(service.workers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void noWorkerOutlivesItsService(String signal, @TempDir Path folder) throws Exception {
        try (KernelService own = new KernelService(folder, "--warpline.jobs.shutdown-grace=1s")) {
            assertAdds(own.bob, 1);
            keepBusy(own.ann);
            List<ProcessHandle> workers = own.workers();
            assertThat(workers).hasSize(2);
            own.process().signal(signal);
            until(() ->
                    workers.stream().allMatch(worker -> worker.info().command().isEmpty()));
        }
    }
}
