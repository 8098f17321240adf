package io.warpline.backend.cuda.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.primitive.user.LaunchOptions.Check;
import io.warpline.problem.Problem;
import org.junit.jupiter.api.Test;

/** Reads logs in the form that the Compute Sanitizer's manual shows. */
class SanitizerTest {
    private static final String OPENING = "========= COMPUTE-SANITIZER\n";

    @Test
    void aCleanLogHasNoFinding() {
        assertThat(Sanitizer.finding(Check.MEMCHECK, OPENING + "========= ERROR SUMMARY: 0 errors\n"))
                .isEmpty();
        assertThat(Sanitizer.finding(
                        Check.RACECHECK,
                        OPENING + "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n"))
                .isEmpty();
    }

    @Test
    void theFirstReportThatHasASourceLineIsTheFinding() {
        String log = OPENING + """
                ========= Warning: something else
                =========
                ========= Invalid __global__ read of size 4 bytes
                =========     at scale(float *, int)+0xb0 in kernel.cu:4
                =========     by thread (3,0,0) in block (0,0,0)
                =========     Address 0x7f0c is out of bounds
                =========\s
                ========= Invalid __global__ write of size 4 bytes
                =========     at scale(float *, int)+0xc0 in kernel.cu:5
                =========
                ========= ERROR SUMMARY: 2 errors
                """;
        Problem problem = Sanitizer.finding(Check.MEMCHECK, log).orElseThrow();
        assertThat(problem.detail())
                .isEqualTo(
                        "memcheck found: Invalid __global__ read of size 4 bytes at scale(float *, int) in kernel.cu:4"
                                + " by thread (3,0,0) in block (0,0,0) Address 0x7f0c is out of bounds.");
        assertThat(problem.texts()).containsEntry("log", log);
    }

    @Test
    void aRaceWithinAWarpIsOnlyAWarningAndStillAFinding() {
        String log = OPENING + """
                ========= Warning: Race reported between Write access at sum(int *)+0x90 in kernel.cu:7
                =========     and Read access at sum(int *)+0x100 in kernel.cu:9 [4 hazards]
                =========
                ========= RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)
                """;
        assertThat(Sanitizer.finding(Check.RACECHECK, log).orElseThrow().detail())
                .contains("kernel.cu:7", "kernel.cu:9");
    }

    @Test
    void aLogWithNoSummaryNeverPasses() {
        assertThat(Sanitizer.finding(Check.MEMCHECK, "").orElseThrow().detail()).contains("wrote no report");
        String log = OPENING + "========= Error: Target application terminated before first instrumented API call\n";
        assertThat(Sanitizer.finding(Check.MEMCHECK, log).orElseThrow().detail())
                .contains("did not pass", "instrumented");
    }
}
