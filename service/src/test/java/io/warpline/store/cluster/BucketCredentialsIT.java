package io.warpline.store.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.store.cluster.MockStore.Answer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A bucket with no key takes the AWS SDK's default chain. Each test opens one in a process that has only the variables
 * that it names, an empty home folder, and instance metadata turned off, so it can reach nothing but the mock.
 */
class BucketCredentialsIT {
    private static final String ROLE = """
            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
              <AccessKeyId>OF-THE-ROLE</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
              <SessionToken>session</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
            </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";

    static final class OpenWithNoKey {
        public static void main(String[] endpoint) {
            Bucket.open(new Cluster.S3("bucket", URI.create(endpoint[0]), "us-east-1", null, null))
                    .close();
        }
    }

    @TempDir
    Path home;

    @AutoClose
    private MockStore store;

    @BeforeEach
    void start() throws IOException {
        store = new MockStore();
    }

    private String open(Map<String, String> variables) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + home,
                "-cp",
                System.getProperty("java.class.path"),
                OpenWithNoKey.class.getName(),
                store.url().toString());
        builder.environment().clear();
        builder.environment().putAll(variables);
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return new String(
                builder.redirectErrorStream(true).start().getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void aWebIdentityIsExchangedForARolesCredentials() throws IOException {
        store.answers = request -> request.method().equals("POST") ? new Answer(200, ROLE) : Answer.OK;

        String output = open(Map.of(
                "AWS_WEB_IDENTITY_TOKEN_FILE",
                Files.writeString(home.resolve("token"), "token-of-the-pod").toString(),
                "AWS_ROLE_ARN",
                "arn:aws:iam::000000000000:role/warpline",
                "AWS_REGION",
                "us-east-1",
                "AWS_ENDPOINT_URL_STS",
                store.url().toString()));

        assertThat(store.requests).as(output).hasSize(2);
        assertThat(store.requests.getFirst().body()).contains("WebIdentityToken=token-of-the-pod");
        assertThat(store.requests.getLast().headers().getFirst("Authorization")).contains("Credential=OF-THE-ROLE/");
        assertThat(store.requests.getLast().headers().getFirst("X-Amz-Security-Token"))
                .isEqualTo("session");
    }

    @Test
    void aProfileIsRead() throws IOException {
        Files.writeString(
                Files.createDirectory(home.resolve(".aws")).resolve("credentials"),
                "[default]\naws_access_key_id = OF-THE-PROFILE\naws_secret_access_key = secret\n");

        String output = open(Map.of());

        assertThat(store.requests).as(output).hasSize(1);
        assertThat(store.requests.getFirst().headers().getFirst("Authorization"))
                .contains("Credential=OF-THE-PROFILE/");
    }

    @Test
    void withNoCredentialsAnywhereTheStartSaysSo() throws IOException {
        assertThat(open(Map.of())).contains("Unable to load credentials", "No access-key is set");
        assertThat(store.requests).isEmpty();
    }
}
