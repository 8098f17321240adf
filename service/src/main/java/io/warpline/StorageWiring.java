package io.warpline;

import io.warpline.executor.ExecutorPool;
import io.warpline.job.BackgroundJobs;
import io.warpline.job.JobRunner;
import io.warpline.job.Programs;
import io.warpline.job.SynchronousJobs;
import io.warpline.job.webhook.WebhookPolicy;
import io.warpline.memory.HostMemory;
import io.warpline.store.Storage;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.tensor.Quota;
import io.warpline.usage.UsageCounters;
import io.warpline.usage.UsageLedger;
import io.warpline.web.access.ApiKeys;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/** Puts together the stored tensors, the programs, the background jobs and the usage. */
@Configuration(proxyBeanMethods = false)
class StorageWiring {
    /** The {@code warpline.jobs.*} settings, which docs/reference/settings.md describes. */
    @ConfigurationProperties("warpline.jobs")
    record JobSettings(
            @Nullable Integer workers,
            @DefaultValue("24h") Duration retention,
            @DefaultValue("5s") Duration shutdownGrace) {
        JobSettings {
            Assert.isTrue(workers == null || workers >= 1, "warpline.jobs.workers must be 1 or more");
            Assert.isTrue(retention.isPositive(), "warpline.jobs.retention must be above 0");
            Assert.isTrue(!shutdownGrace.isNegative(), "warpline.jobs.shutdown-grace must be 0 or more");
        }
    }

    @Bean
    Storage storage(Settings settings, ClusterSettings cluster, ExecutorPool pool, HostMemory memory) {
        DataSize quota = settings.limits().storageQuota();
        try {
            return cluster.toCluster()
                    .map(shared -> Storage.join(shared, pool::forget))
                    .orElseGet(() -> Storage.open(settings.dataDir(), InstantSource.system(), pool::forget))
                    .withQuota(quota == null ? Quota.NONE : new Quota(quota.toBytes()))
                    .withMemory(memory, settings.dataDir())
                    .withMaintenance();
        } catch (UnusableStorageException refusal) {
            throw new FailureAnalyzedException(refusal.fault(), refusal.remedy());
        }
    }

    @Bean
    UsageLedger usageLedger(UsageCounters counters, Storage storage) {
        return new UsageLedger(counters, storage.database(), storage.database().clock()).start();
    }

    @Bean
    SynchronousJobs waitingJobs(JobRunner runner, Storage storage) {
        return new SynchronousJobs(runner, storage);
    }

    @Bean
    Programs programs(JobRunner runner, Storage storage) {
        return new Programs(runner, storage);
    }

    @Bean
    WebhookPolicy webhookPolicy(Environment environment, ApiKeys keys) {
        return WebhookPolicy.read(environment, keys::otherSpellingOf);
    }

    /** Hides the secrets from the actuator's {@code env}, by their values, since the command line may hold them too. */
    @Bean
    SanitizingFunction hiddenWebhookSecrets(WebhookPolicy webhooks) {
        return data -> webhooks.hasSecretIn(String.valueOf(data.getValue())) ? data.withSanitizedValue() : data;
    }

    @Bean
    BackgroundJobs backgroundJobs(
            JobRunner runner,
            HostMemory memory,
            Storage storage,
            ExecutorPool pool,
            Settings settings,
            JobSettings jobs,
            ApiKeys keys,
            WebhookPolicy webhooks) {
        // Of each device's lanes, the half for small jobs and one other are left to waiting calls.
        int usualWorkers = pool.serving().size() * Math.max(1, Math.ceilDiv(settings.lanes(), 2) - 1);
        var sizing = new BackgroundJobs.Sizing(
                Objects.requireNonNullElse(jobs.workers(), usualWorkers),
                settings.limits().queuedJobs(),
                keys::tenantCount,
                jobs.retention(),
                jobs.shutdownGrace());
        return new BackgroundJobs(runner, memory, storage, storage.database().clock(), sizing, webhooks);
    }

    /** Drains the background jobs while the web server drains its requests, and before the devices close. */
    @Bean
    SmartLifecycle backgroundJobsLifecycle(BackgroundJobs jobs) {
        return new SmartLifecycle() {
            private volatile boolean running;

            @Override
            public void start() {
                jobs.start();
                running = true;
            }

            @Override
            public void stop() {
                running = false;
                jobs.stop();
            }

            @Override
            public void stop(Runnable done) {
                Thread.ofPlatform().name("drain-jobs").start(() -> {
                    try {
                        stop();
                    } finally {
                        done.run();
                    }
                });
            }

            @Override
            public boolean isRunning() {
                return running;
            }

            @Override
            public int getPhase() {
                return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE;
            }
        };
    }
}
