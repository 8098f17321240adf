package io.warpline;

import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.backend.cuda.usercode.CompilerLimits;
import io.warpline.backend.cuda.usercode.ConfinedCompiler;
import io.warpline.backend.cuda.worker.WorkerSettings;
import io.warpline.job.launch.LaunchPolicy;
import io.warpline.primitive.user.KernelCompiler;
import io.warpline.web.access.BindAddressCheck;
import io.warpline.web.http.Tenants;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/** Makes Spring beans of what confines and compiles users' own kernels. None of it starts a process before the first launch. */
@Configuration(proxyBeanMethods = false)
class KernelWiring {
    private static final List<String> KEY_FILE_SETTINGS =
            List.of("server.ssl.key-store", "server.ssl.certificate-private-key");

    @Bean
    Sandbox sandbox(Settings settings, ConfigurableEnvironment environment, BindAddressCheck address)
            throws IOException {
        List<Path> secrets = new ArrayList<>(List.of(settings.dataDir()));
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof ConfigTreePropertySource tree) {
                secrets.add(tree.getSource());
            } else if (source instanceof OriginTrackedMapPropertySource file
                    && !file.getSource().isEmpty()
                    && file.getOrigin(file.getPropertyNames()[0]) instanceof TextResourceOrigin origin
                    && origin.getResource() != null
                    && origin.getResource().isFile()) {
                secrets.add(origin.getResource().getFile().toPath());
            }
        }
        KEY_FILE_SETTINGS.stream()
                .map(environment::getProperty)
                .filter(Objects::nonNull)
                .forEach(location -> secrets.add(Path.of(location.replaceFirst("^file:", ""))));
        return new Sandbox(secrets, address.isPrivate());
    }

    @Bean
    ConfinedCompiler kernelCompiler(Settings settings, Sandbox sandbox) {
        return new ConfinedCompiler(settings.cuda().folders(), sandbox, CompilerLimits.DEFAULT);
    }

    @Bean
    WorkerSettings workerSettings(KernelSettings settings, KernelCompiler compiler, Sandbox sandbox) {
        return new WorkerSettings(compiler, sandbox, settings.workers(), settings.idleTime());
    }

    @Bean
    LaunchPolicy launchPolicy(
            KernelSettings settings, BindAddressCheck address, Sandbox sandbox, KernelCompiler compiler) {
        Set<String> listed = settings.tenants();
        boolean startedPrivate = address.isPrivate();
        Predicate<String> mayLaunch = tenant -> {
            if (listed == null) {
                return address.isPrivate() && tenant.equals(Tenants.DEFAULT);
            }
            // A service that gains keys must not go on running kernels unconfined.
            return listed.contains(tenant)
                    && (!startedPrivate
                            || address.isPrivate()
                            || sandbox.obstacle().isEmpty());
        };
        return new LaunchPolicy(mayLaunch, compiler);
    }
}
