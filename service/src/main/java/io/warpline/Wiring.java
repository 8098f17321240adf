package io.warpline;

import com.sun.management.OperatingSystemMXBean;
import io.warpline.backend.Device;
import io.warpline.backend.cuda.worker.WorkerSettings;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.job.JobRunner;
import io.warpline.job.launch.LaunchPolicy;
import io.warpline.memory.HostMemory;
import io.warpline.plan.JobReader;
import io.warpline.usage.UsageCounters;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** Makes Spring beans of the executor and the planner, which do not depend on Spring. Every bean that is a {@link JobListener} hears the pool. */
@Configuration(proxyBeanMethods = false)
class Wiring {
    /** Bodies and the CPU devices each get this share of the machine, which leaves room for the JVM and the system. */
    private static final double HOST_SHARE = 0.4;

    private static final double GPU_SHARE = 0.9;

    @Bean
    @Profile("!" + PrivateInstance.PROFILE)
    HostMemory hostMemory(Settings settings) {
        return new HostMemory(
                settings.hostMemory() == null
                        ? hostShare()
                        : settings.hostMemory().toBytes());
    }

    @Bean
    @Profile("!" + PrivateInstance.PROFILE)
    ExecutorPool executorPool(Settings settings, List<JobListener> listeners, WorkerSettings workers) {
        var sizing = new ExecutorPool.Sizing(
                settings.lanes(),
                settings.limits().waitingJobs(),
                device -> memoryBudget(settings, device),
                settings.replay());
        return Hardware.open(settings, workers).start(settings, sizing, JobListener.all(listeners));
    }

    @Bean
    UsageCounters usageCounters() {
        return new UsageCounters();
    }

    @Bean
    JobReader jobReader(Settings settings) {
        return new JobReader(settings.limits().steps());
    }

    @Bean
    JobRunner jobRunner(ExecutorPool pool, List<JobListener> listeners, Settings settings, LaunchPolicy launchPolicy) {
        return new JobRunner(
                pool, JobListener.all(listeners), settings.limits().rank(), settings.batching(), launchPolicy);
    }

    private static long memoryBudget(Settings settings, Device device) {
        if (settings.deviceMemory() != null) {
            return Math.min(settings.deviceMemory().toBytes(), device.freeBytes());
        }
        return device.isGpu()
                ? (long) (GPU_SHARE * (double) device.freeBytes())
                : hostShare() / settings.cpu().devices();
    }

    private static long hostShare() {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return (long) (HOST_SHARE * (double) system.getTotalMemorySize());
    }
}
