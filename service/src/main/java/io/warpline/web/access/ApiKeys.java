package io.warpline.web.access;

import io.warpline.web.access.Caller.Right;
import io.warpline.web.http.Tenants;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** The API keys that are in force, and their owners. {@link KeyReloader} replaces them when their files change. */
@Component
public class ApiKeys {
    private static final Logger LOG = LoggerFactory.getLogger(ApiKeys.class);

    /** What needed a key once needs one until the process ends, so a file that goes missing never opens the service. */
    private enum Guarded {
        NOTHING(Right.values()),
        ACTUATOR(Right.WORK),
        EVERYTHING;

        @SuppressWarnings("ImmutableEnumChecker") // never changed after it is made
        private final Caller keyless;

        Guarded(Right... unguarded) {
            keyless = new Caller(Tenants.DEFAULT, false, unguarded);
        }

        static Guarded by(KeySettings settings) {
            if (!settings.tenants().isEmpty()) {
                return EVERYTHING;
            }
            return settings.monitor() == null && settings.operator() == null ? NOTHING : ACTUATOR;
        }
    }

    private record State(KeySettings settings, KeyTable table, Guarded guarded) {}

    /** Every key that has been in force, since the environment still holds those that it was started with. */
    private final Set<String> secrets = ConcurrentHashMap.newKeySet();

    private volatile State state;

    /** A fault in any key stops the start. */
    ApiKeys(Environment environment) {
        KeySettings settings = KeySettings.read(environment);
        KeyTable table = new KeyTable(settings);
        if (!table.faults().isEmpty()) {
            throw table.faults().getFirst();
        }
        secrets.addAll(table.keys());
        state = new State(settings, table, Guarded.by(settings));
    }

    /** Puts other keys in force. One with a fault is logged and left out, so that it can't hold up a revocation. */
    synchronized void replace(KeySettings settings) {
        if (!settings.equals(state.settings)) {
            KeyTable table = new KeyTable(settings);
            secrets.addAll(table.keys());
            state = new State(settings, table, Collections.max(List.of(state.guarded, Guarded.by(settings))));
            table.faults()
                    .forEach(fault ->
                            LOG.error("{} It is not accepted.", fault.analysis().getDescription()));
            LOG.info("The keys were reloaded. {}", summary());
        }
    }

    /** A sentence for the log that says who may call. */
    public String summary() {
        return hasTenants() ? "Calls need the key of a tenant: " + state.table.tenants() + "." : "Calls need no key.";
    }

    /** Whether jobs and tensors need a key. */
    boolean hasTenants() {
        return state.guarded == Guarded.EVERYTHING;
    }

    /** The tenants that can call. With no keys there is one. */
    Set<String> tenants() {
        return hasTenants() ? state.table.tenants() : Set.of(Tenants.DEFAULT);
    }

    /** How many tenants share the service, which is at least one. */
    public int tenantCount() {
        return Math.max(state.table.tenants().size(), 1);
    }

    /** For a tenant that has no key, the name of one that has, if the two differ only in case and punctuation. */
    public Optional<String> otherSpellingOf(String tenant) {
        Set<String> names = tenants();
        return names.stream()
                .filter(name -> !names.contains(tenant) && KeySettings.isSameVariable(name, tenant))
                .findFirst();
    }

    /** The owner of a key. One that is missing or unknown gives only the rights that no key guards. */
    Caller callerWith(@Nullable String key) {
        State now = state;
        Caller owner = key == null ? null : now.table.ownerOf(key);
        return owner == null ? now.guarded.keyless : owner;
    }

    boolean appearIn(String text) {
        return secrets.stream().anyMatch(text::contains);
    }
}
