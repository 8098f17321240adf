package io.warpline.lab;

import io.warpline.backend.Device;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.format.json.Json;
import io.warpline.memory.HostMemory;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A lab on model GPUs and the CPU, with one lane and 64 MiB a device. */
final class ModelLab implements AutoCloseable {
    final HostMemory host = new HostMemory(64 << 20);
    final ExecutorPool pool;
    final Lab lab;

    ModelLab(ModelGpu... gpus) {
        List<Device> devices =
                Stream.concat(Stream.of(gpus), CpuDevices.open(1).stream()).toList();
        pool = new ExecutorPool(devices, "", new ExecutorPool.Sizing(1, 8, _ -> 64 << 20), new JobListener() {});
        lab = new Lab(pool);
    }

    Lab.Result run(String experiment, String json) {
        try (HostMemory.Scope memory = host.openScope()) {
            return lab.run(
                    "tenant",
                    experiment,
                    Json.read(json.replace('\'', '"'), memory).fields(),
                    memory);
        }
    }

    /** Runs an experiment with each of its sizes at {@code size}, and few rounds and repeats. */
    Lab.Result runAt(Experiment experiment, int size) {
        Map<String, Integer> values =
                Map.of("n", Math.min(size, 67), "elements", size, "bins", size, "rounds", 3, "repeats", 2);
        String json = experiment.parameters.stream()
                .map(Parameter::name)
                .filter(values::containsKey)
                .map(name -> "'" + name + "': " + values.get(name))
                .collect(Collectors.joining(", ", "{", "}"));
        return run(experiment.name, json);
    }

    @Override
    public void close() {
        pool.close();
    }
}
