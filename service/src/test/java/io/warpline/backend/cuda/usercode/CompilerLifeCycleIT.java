package io.warpline.backend.cuda.usercode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelCode;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** When compilers' processes start and end, and what their limits do. */
@Timeout(120)
class CompilerLifeCycleIT {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final long MEMORY = CompilerLimits.DEFAULT.memoryBytes();
    private static final String QUICK = "__global__ void k() {}";

    /** The preprocessor would take hours to expand this, and little memory. */
    private static final String ENDLESS = doublings("") + "M40\n" + QUICK;

    private final Sandbox sandbox = new Sandbox(List.of(), false);
    private final List<ProcessHandle> ofOtherTests =
            ProcessHandle.current().children().toList();
    private ConfinedCompiler compiler;

    /** A compile on a thread of its own, which has been waiting since before it was returned. */
    private record Pending(CompletableFuture<CompiledKernel> result, AtomicBoolean cancelled) {
        void cancel() {
            cancelled.set(true);
            assertThatThrownBy(result::join).hasMessageContaining("cancelled");
        }
    }

    @BeforeEach
    void needsNvrtcAndLandlock() {
        TestNvrtc.openOrSkip();
        assumeTrue(sandbox.obstacle().isEmpty(), () -> sandbox.obstacle().orElseThrow());
    }

    @AfterEach
    void closingLeavesNoProcess() {
        if (compiler != null) {
            compiler.close();
            await().until(() -> processes().isEmpty());
        }
    }

    private static String doublings(String first) {
        StringBuilder macros = new StringBuilder("#define M0 " + first + "\n");
        IntStream.range(0, 40).forEach(at -> macros.append("#define M%d M%d M%d\n".formatted(at + 1, at, at)));
        return macros.toString();
    }

    private void open(int processes, Duration time, Duration idleTime, long memory) {
        compiler = new ConfinedCompiler(
                TestNvrtc.libraryPath(), sandbox, new CompilerLimits(processes, time, idleTime, memory));
    }

    private CompiledKernel compile(String tenant, String source, Runnable checkpoint) {
        return compiler.compile(tenant, new KernelCode(source, null, new TreeMap<>()), "sm_90", checkpoint);
    }

    private CompiledKernel compile(String tenant, String source) {
        return compile(tenant, source, () -> {});
    }

    private Pending start(String tenant, String source) throws InterruptedException {
        CountDownLatch waiting = new CountDownLatch(1);
        AtomicBoolean cancelled = new AtomicBoolean();
        Runnable checkpoint = () -> {
            waiting.countDown();
            if (cancelled.get()) {
                throw new Problem(Code.CANCELLED, "cancelled");
            }
        };
        var result =
                CompletableFuture.supplyAsync(() -> compile(tenant, source, checkpoint), Thread::startVirtualThread);
        waiting.await();
        return new Pending(result, cancelled);
    }

    private List<ProcessHandle> processes() {
        return ProcessHandle.current()
                .children()
                .filter(child -> !ofOtherTests.contains(child))
                .filter(child -> child.info().commandLine().orElse("").contains(CompilerMain.class.getName()))
                .toList();
    }

    @Test
    void eachTenantHasItsOwnProcessAndResults() {
        open(2, LONG, LONG, MEMORY);
        assertThat(processes()).isEmpty();
        CompiledKernel first = compile("a", QUICK);
        List<ProcessHandle> ofA = processes();
        assertThat(compile("a", QUICK)).isSameAs(first);
        compile("a", QUICK + " ");
        assertThat(processes()).hasSize(1).isEqualTo(ofA);

        assertThat(compile("b", QUICK)).isNotSameAs(first);
        assertThat(processes()).hasSize(2);
        compile("c", QUICK);
        await().untilAsserted(() -> assertThat(processes()).hasSize(2).doesNotContainAnyElementsOf(ofA));
    }

    @Test
    void anIdleProcessEndsAndItsResultsStay() {
        open(1, LONG, Duration.ofMillis(100), MEMORY);
        CompiledKernel first = compile("a", QUICK);
        await().until(() -> processes().isEmpty());
        assertThat(compile("a", QUICK)).isSameAs(first);
        assertThat(compile("a", "__global__ void other() {}").signature()).hasToString("other()");
    }

    @Test
    void oneSourceCompilesOnceForAllWhoWait() throws InterruptedException {
        open(2, LONG, LONG, MEMORY);
        Pending blocker = start("a", ENDLESS);
        Pending first = start("a", QUICK);
        Pending second = start("a", QUICK);
        blocker.cancel();
        assertThat(first.result.join()).isSameAs(second.result.join());
    }

    @Test
    void aSlowTenantHoldsOneProcessAndACancelEndsIt() throws InterruptedException {
        open(2, LONG, LONG, MEMORY);
        Pending slow = start("a", ENDLESS);
        Pending queued = start("a", ENDLESS + " ");
        assertThat(compile("b", QUICK).signature()).hasToString("k()");
        assertThat(slow.result).isNotDone();
        queued.cancel();
        slow.cancel();
        await().until(() -> processes().size() == 1);
    }

    @Test
    void tenantsTakeTurnsWhenProcessesAreShort() throws InterruptedException {
        open(1, LONG, LONG, MEMORY);
        Pending slow = start("a", ENDLESS);
        Pending queued = start("a", ENDLESS + " ");
        Pending other = start("b", QUICK);
        slow.cancel();
        assertThat(other.result.join().signature()).hasToString("k()");
        queued.cancel();
    }

    @Test
    void aSourcePastTheTimeLimitFails() {
        open(1, Duration.ofSeconds(2), LONG, MEMORY);
        assertThatThrownBy(() -> compile("a", ENDLESS)).hasMessageContaining("longer than the limit of 2 s");
        await().until(() -> processes().isEmpty());
    }

    @Test
    void aSourcePastTheMemoryLimitFailsAlone() {
        open(1, LONG, LONG, 400 << 20);
        assertThatThrownBy(() -> compile("a", doublings("1,") + "__device__ int table[] = {M40};"))
                .isInstanceOfSatisfying(
                        Problem.class, it -> assertThat(it.code()).isEqualTo(Code.COMPILE_FAILED))
                .hasMessageContaining("memory");
        assertThat(compile("a", QUICK).signature()).hasToString("k()");
    }

    @Test
    void aCrashFailsOnlyItsSource() {
        open(1, LONG, LONG, MEMORY);
        String nested = "__device__ int x = " + "(".repeat(60_000) + "1" + ")".repeat(60_000) + ";";
        assertThatThrownBy(() -> compile("a", nested)).hasMessageContaining("the compiler crashed");
        assertThat(compile("a", QUICK).signature()).hasToString("k()");
    }

    @Test
    void aProcessThatCannotStartIsNotBlamedOnTheSource() {
        open(1, LONG, LONG, 1 << 20);
        assertThatThrownBy(() -> compile("a", QUICK))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("did not start");
    }

    @Test
    void closingEndsEveryWait() throws InterruptedException {
        open(1, LONG, LONG, MEMORY);
        List<Pending> all = List.of(start("a", ENDLESS), start("b", QUICK));
        compiler.close();
        all.forEach(
                pending -> assertThatThrownBy(pending.result::join).hasMessageContaining("the service is stopping"));
    }
}
