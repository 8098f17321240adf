package io.warpline.web.access;

import io.warpline.problem.Problem;
import io.warpline.web.access.Caller.Right;
import io.warpline.web.http.Tenants;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * The API keys that the operator has set, and their owners. They are bound here as plain strings, and not as
 * configuration properties, because Spring Boot prints a value that fails to bind.
 */
@Component
public class ApiKeys {
    private static final Logger LOG = LoggerFactory.getLogger(ApiKeys.class);
    private static final String TENANTS = "warpline.auth.keys";
    private static final String MONITOR = "warpline.auth.monitor-key";
    private static final Pattern TENANT_NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}");
    private static final Pattern FITS_A_HEADER = Pattern.compile("\\p{Graph}+");
    private static final int MIN_KEY_LENGTH = 16;

    @SuppressWarnings("ArrayRecordComponent") // compared only with MessageDigest.isEqual
    private record Entry(String setting, byte[] digest, Caller owner) {}

    private final List<Entry> entries = new ArrayList<>();
    private final List<String> secrets = new ArrayList<>();
    private final int tenantCount;
    private final Caller keyless;

    ApiKeys(Environment environment) {
        Binder binder = Binder.get(environment);
        if (environment.containsProperty(TENANTS)) {
            throw new FailureAnalyzedException(
                    TENANTS + " names no tenant.", "Write it as " + TENANTS + ".TENANT=KEY.");
        }
        Map<String, String> tenants =
                binder.bind(TENANTS, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of);
        tenants.forEach(this::addTenant);
        binder.bind(MONITOR, String.class)
                .ifBound(keys ->
                        add(MONITOR, keys, new Caller("monitor", true, Right.READ_FIGURES, Right.READ_ACTUATOR)));
        tenantCount = tenants.size();
        boolean hasTenants = hasTenants();
        Right[] unguarded = entries.isEmpty() ? Right.values() : hasTenants ? new Right[0] : new Right[] {Right.WORK};
        keyless = new Caller(Tenants.DEFAULT, false, unguarded);
        LOG.info("{}", hasTenants ? "Calls need the key of a tenant: " + tenants.keySet() + "." : "Calls need no key.");
    }

    private void addTenant(String tenant, String keys) {
        if (!TENANT_NAME.matcher(tenant).matches()) {
            throw new FailureAnalyzedException(
                    Problem.quote(tenant) + ", under " + TENANTS + ", is not a tenant's name.",
                    "Use up to 64 letters, digits, '_', '.' and '-'.");
        }
        add(TENANTS + "." + tenant, keys, new Caller(tenant, true, Right.WORK, Right.READ_FIGURES));
    }

    /** A setting may list several keys, so that a new one can come in before the old one goes. */
    private void add(String setting, String keys, Caller owner) {
        for (String listed : keys.split(",", -1)) {
            String key = listed.strip();
            if (!FITS_A_HEADER.matcher(key).matches()) {
                throw new FailureAnalyzedException(
                        setting + " has a key that is empty, or that holds a space or a character beyond ASCII.",
                        "Make one with: openssl rand -hex 32");
            }
            if (key.length() < MIN_KEY_LENGTH) {
                throw new FailureAnalyzedException(
                        setting + " has a key of under " + MIN_KEY_LENGTH + " characters, which can be guessed.",
                        "Make one with: openssl rand -hex 32");
            }
            Entry twin = find(key);
            if (twin != null) {
                throw new FailureAnalyzedException(
                        setting + " repeats a key of " + twin.setting + ".", "Give each a key of its own.");
            }
            entries.add(new Entry(setting, DigestUtils.sha256(key), owner));
            secrets.add(key);
        }
    }

    /** Whether jobs and tensors need a key. */
    boolean hasTenants() {
        return tenantCount > 0;
    }

    /** How many tenants share the service. With no keys there is one. */
    public int tenantCount() {
        return Math.max(tenantCount, 1);
    }

    /** The owner of a key. One that is missing or unknown gives only the rights that no key guards. */
    Caller callerWith(@Nullable String key) {
        Entry entry = key == null || entries.isEmpty() ? null : find(key);
        return entry == null ? keyless : entry.owner;
    }

    boolean appearIn(String text) {
        return secrets.stream().anyMatch(text::contains);
    }

    /** Compares digests, and all of them, so the time tells nothing of any key, not even its length. */
    private @Nullable Entry find(String key) {
        byte[] digest = DigestUtils.sha256(key);
        Entry found = null;
        for (Entry entry : entries) {
            if (MessageDigest.isEqual(entry.digest, digest)) {
                found = entry;
            }
        }
        return found;
    }
}
