package io.warpline.job;

import io.warpline.executor.KernelRun;
import io.warpline.executor.Phase;
import io.warpline.plan.Notes;
import io.warpline.tensor.DeviceTensor;
import io.warpline.tensor.HostTensor;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/**
 * The result of a job. Its tensors live in the memory that the job was prepared with.
 *
 * @param outputs by their names in the reply
 * @param toStore the values that the job's {@code store} names, by those names
 * @param held those of such values that are still on the device, and so are not in {@code toStore}
 * @param batchSize how many jobs shared its pass. It is not saved, so a result that is read back has 1.
 */
public record JobResult(
        String id,
        String device,
        SequencedMap<String, HostTensor> outputs,
        SequencedMap<String, HostTensor> toStore,
        Map<String, DeviceTensor> held,
        List<KernelRun> kernels,
        Map<Phase, Long> nanos,
        Notes notes,
        int batchSize) {}
