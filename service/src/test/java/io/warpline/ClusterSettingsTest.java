package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.store.db.UnusableStorageException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class ClusterSettingsTest {
    private final Map<String, String> whole = new HashMap<>(Map.of(
            "c.database.url", "jdbc:postgresql://127.0.0.1:5432/warpline?sslmode=require",
            "c.database.password", "hunter2",
            "c.bucket.name", "blobs",
            "c.bucket.endpoint", "http://127.0.0.1:8333",
            "c.bucket.access-key", "warpline",
            "c.bucket.secret-key", "hunter2"));

    private static ClusterSettings bind(Map<String, String> settings) {
        return new Binder(new MapConfigurationPropertySource(settings)).bindOrCreate("c", ClusterSettings.class);
    }

    @Test
    void noSettingsMeanOneMachineAndWholeOnesAClusterThatPrintsNoSecret() {
        assertThat(bind(Map.of()).toCluster()).isEmpty();
        assertThat(bind(whole) + " " + bind(whole).toCluster().orElseThrow())
                .contains("blobs at ")
                .doesNotContain("hunter2");
    }

    @Test
    void aBucketNeedsNoKey() {
        whole.keySet().removeIf(name -> name.endsWith("-key"));

        assertThat(bind(whole).toCluster().orElseThrow().bucket().accessKey()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "database.url,",
        "database.url, postgres://127.0.0.1/warpline",
        "database.url, jdbc:postgresql://me:hunter2@127.0.0.1/warpline",
        "database.url, jdbc:postgresql://127.0.0.1/warpline?password=hunter2",
        "database.url, jdbc:postgresql://127.0.0.1:port/warpline",
        "bucket.name,",
        "bucket.secret-key, ' '",
        "bucket.access-key,",
        "bucket.endpoint, 127.0.0.1:8333",
        "bucket.endpoint, http://me:hunter2@127.0.0.1",
        "lease, 1s",
        "reader-grace, -1s"
    })
    void aMissingOrWrongSettingIsNamedAndItsValueIsNot(String name, String value) {
        whole.compute("c." + name, (_, _) -> value);

        assertThatThrownBy(bind(whole)::toCluster)
                .isInstanceOf(UnusableStorageException.class)
                .hasMessageStartingWith("warpline.cluster." + name)
                .hasMessageNotContaining("hunter2");
    }
}
