package io.warpline;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourcePatternResolver;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The names of Warpline's settings, which are the components of its {@link ConfigurationProperties} records, and of
 * Spring Boot's settings for the web server, which its jars list.
 */
final class KnownSettings {
    private enum Kind {
        /** A map or a list, so any name under it is known too. */
        COLLECTION,
        DURATION,
        OTHER;

        static Kind of(Class<?> type) {
            if (Map.class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type)) {
                return COLLECTION;
            }
            return type == Duration.class ? DURATION : OTHER;
        }
    }

    private record Setting(ConfigurationPropertyName name, Kind kind) {
        Setting(String name, Kind kind) {
            this(ConfigurationPropertyName.of(name), kind);
        }

        boolean hasMembers() {
            return kind == Kind.COLLECTION;
        }
    }

    /** Those that are in no record. */
    private static final List<Setting> OTHERS = List.of(
            new Setting("warpline.auth.keys", Kind.COLLECTION),
            new Setting("warpline.auth.monitor-key", Kind.OTHER),
            new Setting("warpline.auth.operator-key", Kind.OTHER),
            new Setting("warpline.auth.open", Kind.OTHER),
            new Setting("warpline.auth.hosts", Kind.COLLECTION),
            new Setting("warpline.webhooks.hosts", Kind.COLLECTION),
            new Setting("warpline.webhooks.secrets", Kind.COLLECTION));

    /** These say where the service listens, and whether it has TLS. */
    static final Pattern WEB_SERVER = Pattern.compile("(management\\.)?server\\..*");

    private final List<Setting> settings;

    KnownSettings(ResourcePatternResolver loader) {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.setResourceLoader(loader);
        scanner.addIncludeFilter(new AnnotationTypeFilter(ConfigurationProperties.class));
        Stream<Setting> declared = scanner.findCandidateComponents(Warpline.class.getPackageName()).stream()
                .map(found -> ClassUtils.resolveClassName(
                        Objects.requireNonNull(found.getBeanClassName()), loader.getClassLoader()))
                .flatMap(type -> componentsOf(type, prefixOf(type)));
        settings = Stream.of(declared, OTHERS.stream(), ofTheWebServer(loader).stream())
                .flatMap(part -> part)
                .toList();
    }

    private static List<Setting> ofTheWebServer(ResourcePatternResolver loader) {
        List<Setting> found = new ArrayList<>();
        try {
            for (Resource list : loader.getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
                for (JsonNode property : JsonMapper.shared()
                        .readTree(list.getContentAsByteArray())
                        .path("properties")) {
                    String name = property.path("name").asString();
                    boolean removed =
                            property.at("/deprecation/level").asString("").equals("error");
                    if (WEB_SERVER.matcher(name).matches() && !removed) {
                        String type = property.path("type").asString("");
                        boolean collection = type.startsWith("java.util.") || type.endsWith("[]");
                        found.add(new Setting(name, collection ? Kind.COLLECTION : Kind.OTHER));
                    }
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return found;
    }

    private static String prefixOf(Class<?> type) {
        return MergedAnnotations.from(type).get(ConfigurationProperties.class).getString("prefix");
    }

    private static Stream<Setting> componentsOf(Class<?> type, String prefix) {
        return Stream.of(type.getRecordComponents()).flatMap(component -> {
            String name = prefix + "." + DataObjectPropertyName.toDashedForm(component.getName());
            Class<?> value = component.getType();
            return value.isRecord() ? componentsOf(value, name) : Stream.of(new Setting(name, Kind.of(value)));
        });
    }

    /** Whether Spring Boot would take the value of some setting from this source. */
    boolean anyIn(ConfigurationPropertySource source) {
        return settings.stream()
                .anyMatch(setting -> source.getConfigurationProperty(setting.name()) != null
                        || (setting.hasMembers()
                                && source.containsDescendantOf(setting.name()) == ConfigurationPropertyState.PRESENT));
    }

    /** The names of Warpline's own durations. */
    List<String> durations() {
        return settings.stream()
                .filter(setting -> setting.kind() == Kind.DURATION)
                .map(setting -> setting.name().toString())
                .toList();
    }

    /** Whether the name is that of a group of settings, such as {@code warpline.limits}. */
    boolean isGroup(String name) {
        ConfigurationPropertyName group = ConfigurationPropertyName.adapt(name, '.');
        return settings.stream().anyMatch(setting -> group.isAncestorOf(setting.name()));
    }

    /** The known name that is nearest to an unknown one. */
    String nearestTo(String unknown) {
        String letters = lettersOf(unknown);
        List<String> names =
                settings.stream().map(setting -> setting.name().toString()).toList();
        // The name may only lack its first words, as --port and warpline.storage-quota do.
        String ending = letters.replaceFirst("^warpline", "");
        // Or it may end in a member's name, such as a tenant's, which no setting has.
        String lastWord = unknown.replaceFirst(".*[._]", "");
        Stream<String> members =
                settings.stream().filter(Setting::hasMembers).map(setting -> setting.name() + "." + lastWord);
        return names.stream()
                .filter(name -> lettersOf(name).endsWith(ending))
                .min(Comparator.comparingInt(String::length))
                .or(() -> Stream.concat(names.stream(), members)
                        .min(Comparator.comparingInt(name -> editDistance(letters, lettersOf(name)))))
                .orElseThrow();
    }

    private static String lettersOf(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
    }

    static int editDistance(String from, String to) {
        return LevenshteinDistance.getDefaultInstance().apply(from, to);
    }
}
