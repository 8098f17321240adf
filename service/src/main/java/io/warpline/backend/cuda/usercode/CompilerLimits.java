package io.warpline.backend.cuda.usercode;

import java.time.Duration;

/**
 * What compiling users' kernels may take.
 *
 * @param processes how many compilers may exist at once, each for one tenant
 * @param time the longest that one source may take
 * @param idleTime how long an unused compiler is kept
 * @param memoryBytes the private memory of one compiler
 */
public record CompilerLimits(int processes, Duration time, Duration idleTime, long memoryBytes) {
    public static final CompilerLimits DEFAULT =
            new CompilerLimits(4, Duration.ofSeconds(30), Duration.ofMinutes(5), 2L << 30);
}
