package io.warpline;

import io.warpline.store.Storage;
import io.warpline.store.tensor.Quota;
import io.warpline.web.access.ApiKeys;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.Ssl;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Logs where the data is, who may call, and last of all the service's URL. */
@Component
@Profile("!" + PrivateInstance.PROFILE)
class StartReport {
    private static final Logger LOG = LoggerFactory.getLogger(StartReport.class);

    private final Environment environment;
    private final Settings settings;
    private final Storage storage;
    private final ApiKeys keys;

    StartReport(Environment environment, Settings settings, Storage storage, ApiKeys keys) {
        this.environment = environment;
        this.settings = settings;
        this.storage = storage;
        this.keys = keys;
    }

    @EventListener(ApplicationReadyEvent.class)
    void log() {
        storage.cluster()
                .ifPresentOrElse(
                        cluster -> LOG.info(
                                "Tensors and jobs are shared through {} and the bucket {}.",
                                cluster.database(),
                                cluster.bucket()),
                        () -> LOG.info(
                                "Tensors and jobs are kept in {}.",
                                settings.dataDir().toAbsolutePath().normalize()));
        LOG.info("{}", keys.summary());
        warnOfRespelledTenants();
        String port = environment.getProperty("local.server.port");
        String actuatorPort = environment.getProperty("local.management.port");
        if (actuatorPort != null && !actuatorPort.equals(port)) {
            LOG.info("The actuator is on port {}.", actuatorPort);
        }
        double seconds = (double) ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
        LOG.info(
                "Warpline {} is ready at {}://{}:{} after {} s.",
                CommandLine.version(),
                Ssl.isEnabled(Binder.get(environment)
                                .bind("server.ssl", Ssl.class)
                                .orElse(null))
                        ? "https"
                        : "http",
                host(),
                port,
                String.format(Locale.ROOT, "%.1f", seconds));
    }

    /** A key that moves from a variable to a file easily changes its tenant's spelling, and the data then seems lost. */
    private void warnOfRespelledTenants() {
        for (String stored : storage.database().read(Quota::tenants)) {
            keys.otherSpellingOf(stored)
                    .ifPresent(name -> LOG.warn(
                            "The tenant {} has data but no key. If {} is the same team, name its key {}.",
                            stored,
                            name,
                            "warpline.auth.keys." + stored));
        }
    }

    private String host() {
        String address = environment.getProperty("server.address", "");
        if (address.isEmpty()) {
            return "0.0.0.0";
        }
        return address.contains(":") && !address.startsWith("[") ? "[" + address + "]" : address;
    }
}
