package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SimpleCommandLinePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class SettingsCheckTest {
    /** Shared, since it remembers the classes that it has scanned. */
    private static final GenericApplicationContext CONTEXT = new GenericApplicationContext();

    /** Checks NAME=VALUE pairs: arguments if they open with --, variables if in capitals, and else a file's lines. */
    private static void check(String... pairs) {
        Map<String, Object> values = new HashMap<>();
        for (String pair : pairs) {
            values.put(pair.split("=", 2)[0], pair.split("=", 2)[1]);
        }
        PropertySource<?> source = pairs[0].startsWith("--")
                ? new SimpleCommandLinePropertySource(pairs)
                : Character.isUpperCase(pairs[0].charAt(0))
                        ? new SystemEnvironmentPropertySource("systemEnvironment", values)
                        : new MapPropertySource("application.yaml", values);
        var environment = new MockEnvironment();
        environment.getPropertySources().addFirst(source);
        CONTEXT.setEnvironment(environment);
        new SettingsCheck().initialize(CONTEXT);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            --warpline.limits.storage-qouta,  warpline.limits.storage-quota
            --warpline.require-gpus,          warpline.require-gpu
            --warpline.storage-quota,         warpline.limits.storage-quota
            --warpline.cluster.databse.url,   warpline.cluster.database.url
            --warplne.require-gpu,            warpline.require-gpu
            --data-dir,                       warpline.data-dir
            --port,                           server.port
            --sever.port,                     server.port
            --server.adress,                  server.address
            --management.server.prot,         management.server.port
            server.ssl.certifcate,            server.ssl.certificate
            SERVER_SSL_KEYSTOR,               SERVER_SSL_KEY_STORE
            warpline.auth.key.search,         warpline.auth.keys.search
            warpline.jobs.worker,             warpline.jobs.workers
            wrapline.auth.keys.search,        warpline.auth.keys.search
            WARPLINE_AUTH_KEY_SEARCH,         WARPLINE_AUTH_KEYS_SEARCH
            WARPLINE_KEYS_SEARCH,             WARPLINE_AUTH_KEYS_SEARCH
            WARPLNE_AUTH_KEYS_SEARCH,         WARPLINE_AUTH_KEYS_SEARCH
            WARPLINE_AUTH_MONITORING_KEY,     WARPLINE_AUTH_MONITOR_KEY
            WARPLINE_LIMITS_JSON_BODYSIZE,    WARPLINE_LIMITS_JSON_BODY_SIZE
            WARPLINE_PORT,                    SERVER_PORT
            """)
    void anUnknownNameIsRefusedWithTheNearestAndWithoutItsValue(String name, String nearest) {
        assertThatThrownBy(() -> check(name + "=s3cret"))
                .hasMessageContaining(name.replace("--", "") + " is not a setting. The nearest one is " + nearest + ".")
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--warpline.requireGpu=true",
                "--warpline.tomcat.connector.busyPollers=0",
                "--logging.level.root=warn",
                "warpline.limits.storage_quota=1KB",
                "warpline.auth.hosts[1]=gpu",
                "warpline.auth.keys.[risk.team]=x",
                "warpline.limits=",
                "server.ssl.ciphers[0]=x",
                "server.tomcat.threads.max=9",
                "another.program=x",
                "SERVER_NAME=x",
                "SERVER_SSL_CERTIFICATE_PRIVATE_KEY=x",
                "WARPLINE_LIMITS_STORAGEQUOTA=1KB",
                "WARPLINE_AUTH_KEYS_RISK_TEAM=x",
                "WARPLINE_AUTH_HOSTS_0=gpu",
                "WARPLINE_URL=x",
                "WARPLINE_KEY=x",
                "WARPLINE_PYTHON=x",
                "WARPLINE_FIXTURES=x",
                "WARPLINE_TEST_SEED=1",
                "WARPLINE_PORT=tcp://10.0.0.11:8080",
                "WARPLINE_PORT_8080_TCP=tcp://10.0.0.11:8080",
                "WARPLINE_PORT_8080_TCP_ADDR=10.0.0.11",
                "WARPLINE_PORT_8080_TCP_PORT=8080",
                "WARPLINE_PORT_53_UDP_PROTO=udp",
                "WARPLINE_SERVICE_HOST=10.0.0.11",
                "WARPLINE_SERVICE_PORT_HTTP=8080",
                "WARPLINE_DB_SERVICE_HOST=10.0.0.12",
                "WARPLINE_DB_SERVICE_PORT=5432",
                "WARPLINE_DB_PORT=tcp://10.0.0.12:5432",
                "CARLINE_HOME=x"
            })
    void everySpellingThatBindsAndOtherProgramsVariablesPass(String pair) {
        assertThatCode(() -> check(pair)).doesNotThrowAnyException();
    }

    @Test
    void aDurationNeedsAUnitUnlessItIsZero() {
        assertThatThrownBy(() -> check("WARPLINE_JOBS_RETENTION=24"))
                .hasMessageContaining("warpline.jobs.retention has no unit");
        assertThatCode(() -> check("--warpline.jobs.retention=24h", "--warpline.jobs.shutdown-grace=0"))
                .doesNotThrowAnyException();
    }

    @Test
    void neitherTheServiceNorACommandStartsWithOne(@TempDir Path folder) {
        String data = "--warpline.data-dir=" + folder.resolve("data");

        assertThatThrownBy(() -> SpringApplication.run(Warpline.class, data, "--warpline.require-gpus=true"))
                .hasMessageContaining("warpline.require-gpus is not a setting");
        assertThatThrownBy(() -> CopyCommand.run(
                        new String[] {"backup", folder.resolve("copy").toString(), data, "--warpline.data-dri=x"}))
                .hasMessageContaining("warpline.data-dri is not a setting");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void everySettingThatTheProjectsOwnFilesNameIsKnown() throws IOException {
        StringBuilder text = new StringBuilder();
        for (String top : List.of(
                "Dockerfile",
                "docker-compose.yml",
                "docker-compose.cpu.yml",
                "README.md",
                ".ci",
                "bench",
                "bin",
                "checks",
                "clients/conftest.py",
                "clients/python/src",
                "clients/tests",
                "conformance",
                "deploy",
                "harness",
                "docs")) {
            try (Stream<Path> files = Files.walk(Path.of("..", top))) {
                for (Path file : files.filter(SettingsCheckTest::isText).toList()) {
                    text.append(Files.readString(file)).append('\n');
                }
            }
        }

        // A name that ends in an underscore or a dot is a prefix, which a script or the reader completes.
        for (String names : List.of("\\bWARPLINE_\\w*[A-Z]\\b", "--warpline\\.[\\w.-]*\\w(?==)")) {
            String[] pairs = Pattern.compile(names)
                    .matcher(text)
                    .results()
                    .map(MatchResult::group)
                    .map(name -> name + "=x")
                    .toArray(String[]::new);
            assertThat(pairs).hasSizeGreaterThan(10);
            assertThatCode(() -> check(pairs)).doesNotThrowAnyException();
        }
    }

    private static boolean isText(Path file) {
        return Files.isRegularFile(file)
                && !file.toString().contains("_cache")
                && file.getFileName().toString().matches("[^.]+(\\.(md|py|sh)|.*\\.yml)?");
    }
}
