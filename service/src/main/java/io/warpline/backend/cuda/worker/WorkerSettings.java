package io.warpline.backend.cuda.worker;

import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.primitive.user.KernelCompiler;
import java.time.Duration;

/**
 * What GPUs need in order to run users' kernels.
 *
 * @param maxWorkers the most worker processes on each GPU
 * @param idleTime how long a worker is kept after its last job
 */
public record WorkerSettings(KernelCompiler compiler, Sandbox sandbox, int maxWorkers, Duration idleTime) {}
