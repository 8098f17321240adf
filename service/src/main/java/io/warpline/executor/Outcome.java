package io.warpline.executor;

import io.warpline.problem.Problem;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.HostTensor;
import java.util.List;
import java.util.Map;

/**
 * The results, timings and warnings of a plan that has run.
 *
 * @param results by the names that the program has for them
 * @param held those that stayed on the device, and so are not among the results
 * @param nanos the phases from {@link Phase#QUEUE} to {@link Phase#DOWNLOAD}
 * @param warnings what the guards that only warn have found
 * @param batchSize how many jobs shared the pass, whose kernels and times these are
 */
public record Outcome(
        Map<String, HostTensor> results,
        Map<String, DeviceTensor> held,
        List<KernelRun> kernels,
        Map<Phase, Long> nanos,
        long uploadedBytes,
        List<Problem> warnings,
        int batchSize) {}
