package io.warpline.store.cluster;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Configures the S3 client: its credentials, its retries, and which of its failures no retry can mend. */
final class BucketClient {
    private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

    /** A bucket in another region, and credentials that are unknown or lack a right. */
    private static final Set<Integer> LASTING_STATUSES = Set.of(301, 401, 403);

    private static final Set<String> LASTING_CODES = Set.of("NoSuchBucket", "AuthorizationHeaderMalformed");

    private BucketClient() {}

    /** With a key in the settings, the client reads no AWS profile and asks no metadata service. */
    static S3Client of(Cluster.S3 settings) {
        return S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SOCKET_TIMEOUT))
                .credentialsProvider(
                        settings.accessKey() == null
                                ? DefaultCredentialsProvider.builder().build()
                                : StaticCredentialsProvider.create(
                                        AwsBasicCredentials.create(settings.accessKey(), settings.secretKey())))
                .region(Region.of(settings.region()))
                .defaultsMode(DefaultsMode.STANDARD)
                .endpointOverride(settings.endpoint())
                .forcePathStyle(settings.endpoint() != null)
                // Uploads carry Content-MD5, since not every store knows Amazon's newer checksums.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .overrideConfiguration(client -> client.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .retryStrategy(retries())
                        .apiCallTimeout(CALL_TIMEOUT))
                .build();
    }

    /** A store that is down is reported within a second. One that says SlowDown gets at least 7 s to recover. */
    private static RetryStrategy retries() {
        return AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(7)
                .backoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofMillis(150)))
                .throttlingBackoffStrategy(
                        BackoffStrategy.exponentialDelayHalfJitter(Duration.ofMillis(500), Duration.ofSeconds(4)))
                .build();
    }

    /** Whether a failure will recur until the operator changes the settings or the bucket. */
    static boolean isLasting(Exception failure) {
        return failure instanceof S3Exception refusal
                && (LASTING_STATUSES.contains(refusal.statusCode())
                        || LASTING_CODES.contains(
                                String.valueOf(refusal.awsErrorDetails().errorCode())));
    }

    /** What to do about a bucket that could not be listed at the start. */
    static String remedy(Cluster.S3 settings, SdkException failure) {
        Optional<String> region = failure instanceof S3Exception refusal
                ? refusal.awsErrorDetails().sdkHttpResponse().firstMatchingHeader("x-amz-bucket-region")
                : Optional.empty();
        if (region.isPresent() && !region.get().equals(settings.region())) {
            return "Set warpline.cluster.bucket.region to " + region.get() + ".";
        }
        return "Make it, and check warpline.cluster.bucket.*."
                + (settings.accessKey() == null
                        ? " No access-key is set, so the credentials are those that the AWS SDK finds."
                        : "");
    }
}
