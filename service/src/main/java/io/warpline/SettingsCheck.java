package io.warpline;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Stops the start at a setting that nothing reads. Spring Boot would ignore it, and so a misspelt quota or key would
 * leave the service with none. META-INF/spring.factories applies this to the service and to its commands. No message
 * shows a value, since that may be a secret.
 */
final class SettingsCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String PREFIX = "warpline";
    private static final Pattern FIRST_WORD = Pattern.compile("[A-Za-z0-9]*");

    /** How many letters of the prefix may be wrong in a name that is still taken for a misspelt setting. */
    private static final int MOST_TYPOS = 2;

    /** The first words of Spring Boot's own settings. An argument can be meant for no other program. */
    private static final Pattern SPRING_BOOT = Pattern.compile("server|spring|management|logging|info|debug|trace");

    private static final Pattern CLIENTS_AND_TESTS =
            Pattern.compile("WARPLINE_(URL|KEY|HELD_TTL|PYTHON|FIXTURES|TEST_\\w+)");

    /** Kubernetes sets these for each Service in a pod's namespace. They are matched with their values. */
    private static final Pattern SERVICE_LINK = Pattern.compile("\\w+_(SERVICE_(HOST|PORT|PORT_\\w+)=.*"
            + "|PORT_\\d+_(TCP|UDP|SCTP)(_ADDR|_PORT|_PROTO)?=.*|PORT=(tcp|udp|sctp)://.*)");

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        KnownSettings known = new KnownSettings(context);
        checkNames(context.getEnvironment(), known);
        checkUnits(context.getEnvironment(), known);
    }

    /** Spring Boot would read {@code retention=24} as milliseconds, and every job would be forgotten as it ended. */
    private static void checkUnits(ConfigurableEnvironment environment, KnownSettings known) {
        for (String name : known.durations()) {
            if (Binder.get(environment).bind(name, String.class).orElse("").matches("\\s*[1-9]\\d*\\s*")) {
                throw new FailureAnalyzedException(name + " has no unit.", "End its number with ms, s, m, h or d.");
            }
        }
    }

    private static void checkNames(ConfigurableEnvironment environment, KnownSettings known) {
        List<String> faults = new ArrayList<>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                for (String name : listed.getPropertyNames()) {
                    if (isMeantAsASetting(name, source, known) && !isKnown(name, source, known)) {
                        faults.add(describe(name, source, known));
                    }
                }
            }
        }
        if (!faults.isEmpty()) {
            throw new FailureAnalyzedException(
                    String.join("\n", faults),
                    "Correct the name, or remove it. docs/reference/settings.md lists the settings.");
        }
    }

    private static boolean isMeantAsASetting(String name, PropertySource<?> source, KnownSettings known) {
        Matcher matcher = FIRST_WORD.matcher(name);
        String first = matcher.lookingAt() ? matcher.group().toLowerCase(Locale.ROOT) : "";
        // Of the variables that begin with SERVER_, only those for TLS are unlikely to be another program's.
        if (first.equals(PREFIX)
                || KnownSettings.WEB_SERVER.matcher(name).matches()
                || name.startsWith("SERVER_SSL_")) {
            String value = String.valueOf(source.getProperty(name));
            // In YAML, a group whose lines are all comments is a name with an empty value.
            return !(value.isEmpty() && known.isGroup(name))
                    && !CLIENTS_AND_TESTS.matcher(name).matches()
                    && !SERVICE_LINK.matcher(name + "=" + value).matches();
        }
        if (source instanceof CommandLinePropertySource) {
            return !SPRING_BOOT.matcher(first).matches();
        }
        String prefix = source instanceof SystemEnvironmentPropertySource ? PREFIX.toUpperCase(Locale.ROOT) : PREFIX;
        return KnownSettings.editDistance(first, PREFIX) <= MOST_TYPOS
                && isKnown(prefix + name.substring(first.length()), source, known);
    }

    /** Puts the name alone in a source of the same kind, so that Spring Boot's own rules of spelling judge it. */
    private static boolean isKnown(String name, PropertySource<?> source, KnownSettings known) {
        Map<String, Object> alone = Map.of(name, "");
        PropertySource<?> same = source instanceof SystemEnvironmentPropertySource
                ? new SystemEnvironmentPropertySource(source.getName(), alone)
                : new MapPropertySource(source.getName(), alone);
        return known.anyIn(Objects.requireNonNull(ConfigurationPropertySource.from(same)));
    }

    private static String describe(String name, PropertySource<?> source, KnownSettings known) {
        String nearest = known.nearestTo(name);
        if (source instanceof SystemEnvironmentPropertySource) {
            nearest = nearest.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
        }
        return name + " is not a setting. The nearest one is " + nearest + ".";
    }
}
