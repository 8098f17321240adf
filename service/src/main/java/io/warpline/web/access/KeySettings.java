package io.warpline.web.access;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The settings that hold keys, as the operator wrote them. They are bound here as plain strings, and not as
 * configuration properties, because Spring Boot prints a value that fails to bind.
 *
 * @param tenants each tenant's keys, by its name
 */
record KeySettings(
        Map<String, String> tenants,
        @Nullable String monitor,
        @Nullable String operator) {
    static final String TENANTS = "warpline.auth.keys";
    static final String MONITOR = "warpline.auth.monitor-key";
    static final String OPERATOR = "warpline.auth.operator-key";

    static KeySettings read(Environment environment) {
        if (environment.containsProperty(TENANTS)) {
            throw new FailureAnalyzedException(
                    TENANTS + " names no tenant.", "Write it as " + TENANTS + ".TENANT=KEY.");
        }
        Binder binder = Binder.get(environment);
        Map<String, String> tenants = new TreeMap<>(tenantsIn(binder));
        Map<String, String> spelledOut = tenantsIn(withoutVariables(environment));
        // A variable can't spell risk-team, and gives risk.team. Where both are set, the variable only overrides the
        // key.
        for (String ofVariable : Set.copyOf(tenants.keySet())) {
            if (!spelledOut.containsKey(ofVariable)) {
                spelledOut.keySet().stream()
                        .filter(name -> isSameVariable(name, ofVariable))
                        .findFirst()
                        .ifPresent(name -> {
                            String keys = tenants.remove(ofVariable);
                            tenants.putIfAbsent(name, keys);
                        });
            }
        }
        return new KeySettings(
                tenants,
                binder.bind(MONITOR, String.class).orElse(null),
                binder.bind(OPERATOR, String.class).orElse(null));
    }

    /** Whether two tenants' names differ only in case and punctuation, which a variable's name does not keep. */
    static boolean isSameVariable(String name, String other) {
        return letters(name).equals(letters(other));
    }

    private static String letters(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
    }

    private static Map<String, String> tenantsIn(Binder binder) {
        return binder.bind(TENANTS, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of);
    }

    private static Binder withoutVariables(Environment environment) {
        return new Binder(StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .filter(source -> !(source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource))
                .toList());
    }

    @Override
    public String toString() {
        return "warpline.auth";
    }
}
