package io.warpline.web.access;

import io.warpline.problem.Problem;
import io.warpline.web.access.Caller.Right;
import io.warpline.web.http.Tenants;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** The keys of one reading of the settings, and their owners. A key that has a fault is left out. */
final class KeyTable {
    private static final Pattern FITS_A_HEADER = Pattern.compile("\\p{Graph}+");
    private static final Pattern SEPARATOR = Pattern.compile("\\s*[,\\n]\\s*");
    private static final int MIN_KEY_LENGTH = 16;
    private static final String MAKE_ONE = "Make one with: openssl rand -hex 32";

    @SuppressWarnings("ArrayRecordComponent") // compared only with MessageDigest.isEqual
    private record Entry(byte[] digest, Caller owner) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, String> settingsByKey = new HashMap<>();
    private final Set<String> tenants = new TreeSet<>();
    private final List<FailureAnalyzedException> faults = new ArrayList<>();

    KeyTable(KeySettings settings) {
        settings.tenants().forEach(this::addTenant);
        if (settings.monitor() != null) {
            add(
                    KeySettings.MONITOR,
                    settings.monitor(),
                    new Caller("monitor", true, Right.READ_FIGURES, Right.READ_ACTUATOR));
        }
        if (settings.operator() != null) {
            add(
                    KeySettings.OPERATOR,
                    settings.operator(),
                    new Caller(Tenants.OPERATOR, true, Right.OVERSEE, Right.READ_FIGURES, Right.READ_ACTUATOR));
        }
    }

    private void addTenant(String tenant, String keys) {
        if (Tenants.isName(tenant)) {
            tenants.add(tenant);
            add(KeySettings.TENANTS + "." + tenant, keys, new Caller(tenant, true, Right.WORK, Right.READ_FIGURES));
        } else {
            fault(
                    Problem.quote(tenant) + ", under " + KeySettings.TENANTS + ", is not a tenant's name.",
                    "Use up to 64 letters, digits, '_', '.' and '-'.");
        }
    }

    /** A setting may list several keys, so that a new one can come in before the old one goes. */
    private void add(String setting, String keys, Caller owner) {
        for (String key : new HashSet<>(List.of(SEPARATOR.split(keys.strip(), -1)))) {
            byte[] digest = DigestUtils.sha256(key);
            if (!FITS_A_HEADER.matcher(key).matches()) {
                fault(
                        setting + " has a key that is empty, or that holds a space or a character beyond ASCII.",
                        MAKE_ONE);
            } else if (key.length() < MIN_KEY_LENGTH) {
                fault(
                        setting + " has a key of under " + MIN_KEY_LENGTH + " characters, which can be guessed.",
                        MAKE_ONE);
            } else if (settingsByKey.putIfAbsent(key, setting) != null) {
                // Nobody can tell whose it is, so it opens nothing.
                entries.removeIf(entry -> MessageDigest.isEqual(entry.digest, digest));
                fault(setting + " repeats a key of " + settingsByKey.get(key) + ".", "Give each a key of its own.");
            } else {
                entries.add(new Entry(digest, owner));
            }
        }
    }

    private void fault(String description, String remedy) {
        faults.add(new FailureAnalyzedException(description, remedy));
    }

    /** What is wrong with the settings. No message shows a key. */
    List<FailureAnalyzedException> faults() {
        return faults;
    }

    Set<String> tenants() {
        return tenants;
    }

    Set<String> keys() {
        return settingsByKey.keySet();
    }

    /** Compares digests, and all of them, so the time tells nothing of any key, not even its length. */
    @Nullable
    Caller ownerOf(String key) {
        if (entries.isEmpty()) {
            return null;
        }
        byte[] digest = DigestUtils.sha256(key);
        Caller owner = null;
        for (Entry entry : entries) {
            if (MessageDigest.isEqual(entry.digest, digest)) {
                owner = entry.owner;
            }
        }
        return owner;
    }
}
