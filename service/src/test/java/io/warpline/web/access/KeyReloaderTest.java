package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.LogLines;
import io.warpline.web.access.Caller.Right;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class KeyReloaderTest {
    private static final String OLD = "s3cret-of-last-month";
    private static final String NEW = "s3cret-of-this-month";
    private static final String OTHER = "s3cret-of-another-team";

    @TempDir
    Path folder;

    @AutoClose
    private final LogLines log = new LogLines();

    private ApiKeys keys;
    private KeyReloader reloader;

    private void start(String files, Map<String, Object> variables) {
        var environment = new MockEnvironment().withProperty("spring.config.import", files);
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        ConfigDataEnvironmentPostProcessor.applyTo(environment);
        ConfigurationPropertySources.attach(environment);
        keys = new ApiKeys(environment);
        reloader = new KeyReloader(environment, keys);
    }

    private void startOnTheFolder(Map<String, Object> variables) {
        start("configtree:" + folder + "/", variables);
    }

    private Path write(String tenant, String text) throws IOException {
        return Files.writeString(folder.resolve("warpline.auth.keys." + tenant), text);
    }

    private void reload() {
        reloader.poll();
        reloader.poll();
        assertThat(log.all()).noneMatch(line -> line.contains("s3cret"));
    }

    private String tenantOf(String key) {
        Caller caller = keys.callerWith(key);
        return caller.getAuthorities().contains(Right.WORK) ? caller.getName() : null;
    }

    @Test
    void aKeyIsAddedAndRevokedAndATenantJoins() throws IOException {
        write("search", OLD + "\n");
        startOnTheFolder(Map.of());

        write("search", OLD + "\r\n" + NEW + "\r\n");
        write("pricing", OTHER);
        reload();
        assertThat(tenantOf(OLD)).isEqualTo(tenantOf(NEW)).isEqualTo("search");
        assertThat(tenantOf(OTHER)).isEqualTo("pricing");
        assertThat(keys.tenantCount()).isEqualTo(2);

        write("search", NEW);
        reload();
        assertThat(tenantOf(OLD)).isNull();
        assertThat(keys.appearIn("key=" + OLD)).isTrue();
    }

    @Test
    void aSecretIsFollowedAsKubernetesSwapsIt() throws IOException {
        mount("..first", OLD);
        Files.createSymbolicLink(
                folder.resolve("warpline.auth.keys.search"), Path.of("..data/warpline.auth.keys.search"));
        startOnTheFolder(Map.of());

        mount("..second", NEW);
        reload();

        assertThat(tenantOf(OLD)).isNull();
        assertThat(keys.tenants()).containsExactly(tenantOf(NEW));
    }

    private void mount(String version, String key) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve(version)).resolve("warpline.auth.keys.search"), key);
        Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(version));
        Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void removingTheLastKeyDoesNotOpenTheService() throws IOException {
        Path file = write("search", OLD);
        startOnTheFolder(Map.of());

        Files.delete(file);
        reload();

        assertThat(keys.callerWith(OLD).getAuthorities()).isEmpty();
        assertThat(keys.callerWith(null).getAuthorities()).isEmpty();
    }

    @Test
    void aFirstKeyClosesAServiceThatHadNone() throws IOException {
        startOnTheFolder(Map.of());
        write("search", OLD);
        reload();

        assertThat(tenantOf(null)).isNull();
        assertThat(tenantOf(OLD)).isEqualTo("search");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s3cret-short", OTHER})
    void aFaultyKeyOpensNothingAndHoldsUpNoOtherChange(String faulty) throws IOException {
        write("search", OLD);
        write("pricing", OTHER);
        startOnTheFolder(Map.of());

        write("search", faulty);
        write("pricing", OTHER + "," + NEW);
        reload();

        assertThat(tenantOf(OLD)).isNull();
        assertThat(tenantOf(faulty)).isNull();
        assertThat(tenantOf(NEW)).isEqualTo("pricing");
        assertThat(log.with("not accepted", 1)).singleElement().asString().contains("warpline.auth.keys.search");
    }

    @Test
    void aYamlFileThatIsHalfWrittenOrMalformedChangesNothing() throws IOException {
        Path file = Files.writeString(folder.resolve("keys.yaml"), "warpline.auth.keys.search: " + OLD);
        start("file:" + file, Map.of());
        reload();

        Files.writeString(file, "");
        reloader.poll();
        Files.writeString(file, "warpline.auth.keys.search: \"" + NEW);
        reload();
        assertThat(tenantOf(OLD)).isEqualTo("search");
        assertThat(log.with("can't be read", 1)).hasSize(1);

        Files.writeString(file, "warpline.auth.keys.search: " + NEW);
        reload();
        assertThat(tenantOf(NEW)).isEqualTo("search");
    }

    @ParameterizedTest
    @ValueSource(strings = {"risk-team", "risk_team", "Risk-Team", "risk.team"})
    void aVariableAndAFileForOneTenantGiveOneTenantWithTheFilesName(String name) throws IOException {
        write(name, OLD);
        startOnTheFolder(Map.of("WARPLINE_AUTH_KEYS_RISK_TEAM", NEW));
        reload();

        assertThat(keys.tenants()).containsExactly(name);
        assertThat(tenantOf(NEW)).isEqualTo(name);
        assertThat(tenantOf(OLD)).isNull();
        assertThat(keys.otherSpellingOf("riskteam")).contains(name);
        assertThat(keys.otherSpellingOf(name)).isEmpty();
    }
}
