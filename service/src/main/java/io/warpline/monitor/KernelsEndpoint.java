package io.warpline.monitor;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.warpline.backend.LoadedKernel;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.ExecutorPool;
import java.util.Comparator;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/**
 * What each compiled kernel takes of its GPU. A kernel is here from its first use. Tenants are not shown its variant,
 * which may be the formula of another tenant's job.
 */
@Component
@Endpoint(id = "kernels")
class KernelsEndpoint {
    record Kernels(List<Entry> kernels) {}

    record Entry(String device, @JsonUnwrapped LoadedKernel kernel) {}

    private final ExecutorPool pool;
    private final Audience audience;

    KernelsEndpoint(ExecutorPool pool, Audience audience) {
        this.pool = pool;
        this.audience = audience;
    }

    @ReadOperation
    Kernels kernels() {
        boolean forTenant = audience.tenant().isPresent();
        return new Kernels(pool.executors().stream()
                .map(DeviceExecutor::device)
                .flatMap(device -> device.loadedKernels().stream()
                        .sorted(Comparator.comparing(LoadedKernel::name).thenComparing(LoadedKernel::variant))
                        .map(kernel -> new Entry(device.id(), forTenant ? kernel.withoutVariant() : kernel)))
                .distinct()
                .toList());
    }
}
