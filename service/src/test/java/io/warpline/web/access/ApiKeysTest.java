package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.web.access.Caller.Right;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class ApiKeysTest {
    private static final String OLD = "old-key-16-chars";
    private static final String NEW = "the-new-key-of-search";
    private static final String MONITOR = "the-key-of-the-monitor";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            warpline.auth.keys        | s3cret-one          | names no tenant
            warpline.auth.keys.b      | ''                  | empty
            warpline.auth.keys.b      | s3cret-9876543210,  | empty
            warpline.auth.keys.b      | s3cret two          | a space
            warpline.auth.keys.b      | s3cret-\u00e9       | beyond ASCII
            warpline.auth.keys.b      | s3cret-0123456789   | repeats a key
            warpline.auth.monitor-key | s3cret-0123456789   | repeats a key
            warpline.auth.monitor-key | ''                  | empty
            warpline.auth.keys.b      | s3cret-15-chars     | under 16 characters
            warpline.auth.keys.b      | s3cret-9876543210,s | under 16 characters
            warpline.auth.monitor-key | s                   | under 16 characters
            warpline.auth.keys.[b/c]  | s3cret-two          | not a tenant's name
            """)
    void aBadSettingIsNamedAndItsKeyIsNot(String setting, String value, String cause) {
        var environment = new MockEnvironment()
                .withProperty("warpline.auth.keys.a", "s3cret-0123456789")
                .withProperty(setting, value);

        assertThatThrownBy(() -> new ApiKeys(environment))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void keysComeFromTheEnvironmentSeveralToATenantAndWithoutTheirLineEnds() {
        var environment = new MockEnvironment();
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        "systemEnvironment",
                        Map.of(
                                "WARPLINE_AUTH_KEYS_SEARCH",
                                OLD + ", " + NEW + "\r\n",
                                "WARPLINE_AUTH_MONITOR_KEY",
                                MONITOR)));
        ConfigurationPropertySources.attach(environment);
        ApiKeys keys = new ApiKeys(environment);

        assertThat(keys.callerWith(OLD).getName()).isEqualTo("search");
        assertThat(keys.callerWith(NEW).getName()).isEqualTo("search");
        assertThat(keys.callerWith(MONITOR).getAuthorities()).containsExactly(Right.READ_FIGURES, Right.READ_ACTUATOR);
        assertThat(keys.callerWith(NEW.substring(1)).getAuthorities()).isEmpty();
        assertThat(keys.callerWith("").getAuthorities()).isEmpty();
    }

    @Test
    void aMonitorKeyAloneGuardsTheActuatorAlone() {
        ApiKeys keys = new ApiKeys(new MockEnvironment().withProperty("warpline.auth.monitor-key", MONITOR));

        assertThat(keys.callerWith(null).getAuthorities()).containsExactly(Right.WORK);
    }
}
