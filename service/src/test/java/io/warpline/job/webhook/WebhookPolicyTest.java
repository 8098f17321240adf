package io.warpline.job.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs are only parsed here. Nothing is looked up or sent. */
class WebhookPolicyTest {
    private static final WebhookPolicy POLICY = new WebhookPolicy(
            List.of("hooks.example", " tls.example:443", "[::1]"),
            Map.of("risk.team", Receiver.SECRET),
            name -> Optional.of("risk-team").filter(_ -> name.equals("risk.team")));

    @ParameterizedTest
    @ValueSource(
            strings = {"http://hooks.example:9/a?b=c", "HTTPS://Hooks.Example", "https://tls.example/", "http://[::1]:9"
            })
    void aListedHostIsAllowed(String url) {
        assertThat(POLICY.requireAllowed(url)).hasToString(url);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://other.example/hooks.example   | warpline.webhooks.hosts
            http://hooks.example.other.example   | warpline.webhooks.hosts
            http://other.example#@hooks.example  | warpline.webhooks.hosts
            http://tls.example/                  | warpline.webhooks.hosts
            https://tls.example:8443/            | warpline.webhooks.hosts
            http://hooks.example@other.example/  | a user or a password
            ftp://hooks.example/                 | http or https
            hooks.example/path                   | http or https
            http://hooks.example/a b             | http or https
            http://hooks.example:99999/          | http or https
            """)
    void anyOtherUrlIsRefused(String url, String phrase) {
        assertThatThrownBy(() -> POLICY.requireAllowed(url)).hasMessageContaining(phrase);
    }

    @Test
    void aSecretIsOneTenantsHoweverAVariableSpellsIt() {
        assertThat(POLICY.requireSigner("risk-team").hasSecretIn(Receiver.SECRET))
                .isTrue();
        assertThatThrownBy(() -> POLICY.requireSigner("riskteam"))
                .hasMessageContaining("warpline.webhooks.secrets.riskteam");
    }

    @ParameterizedTest
    @ValueSource(strings = {"whsec_c2hvcnQ=", "correct horse battery staple, and more", Receiver.SECRET + ","})
    void aFaultySecretIsNamedAndNotShown(String secret) {
        assertThatThrownBy(() -> new WebhookPolicy(List.of(), Map.of("a", secret), _ -> Optional.empty()))
                .hasMessageContaining("warpline.webhooks.secrets.a")
                .hasMessageNotContaining(secret);
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://hooks.example", "hooks.example/path", "*.example", ""})
    void anEntryThatIsNoHostIsRefused(String entry) {
        assertThatThrownBy(() -> new WebhookPolicy(List.of(entry), Map.of(), _ -> Optional.empty()))
                .hasMessageContaining("warpline.webhooks.hosts");
    }
}
