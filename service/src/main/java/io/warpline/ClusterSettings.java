package io.warpline;

import io.warpline.store.cluster.Cluster;
import io.warpline.store.db.UnusableStorageException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/**
 * The {@code warpline.cluster.*} settings, which docs/guides/cluster.md describes. They are checked after they are bound, since a
 * failure to bind prints the value.
 */
@ConfigurationProperties("warpline.cluster")
record ClusterSettings(
        @DefaultValue DatabaseSettings database,
        @DefaultValue BucketSettings bucket,
        @DefaultValue("30s") Duration lease,
        @DefaultValue("10m") Duration readerGrace) {
    private static final Duration SHORTEST_LEASE = Duration.ofSeconds(6);
    private static final Duration LONGEST_LEASE = Duration.ofHours(1);
    private static final Pattern URL_WITH_NO_SECRET =
            Pattern.compile("(?i)(?!.*password=)jdbc:postgresql://[^@/]+/[^/?]+(\\?.*)?");
    private static final Pattern ENDPOINT =
            Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?(/[\\w./-]*)?");

    record DatabaseSettings(
            @Nullable String url,
            @Nullable String user,
            @Nullable String password) {
        @Override
        public String toString() {
            return "warpline.cluster.database";
        }
    }

    record BucketSettings(
            @Nullable String name,
            @Nullable String endpoint,
            @DefaultValue("us-east-1") String region,
            @Nullable String accessKey,
            @Nullable String secretKey) {
        @Override
        public String toString() {
            return "warpline.cluster.bucket";
        }
    }

    /** Empty if nothing of a database or a bucket is set. Half of them is refused, and not taken for one machine. */
    Optional<Cluster> toCluster() {
        if (Stream.of(
                        database.url,
                        database.user,
                        database.password,
                        bucket.name,
                        bucket.endpoint,
                        bucket.accessKey,
                        bucket.secretKey)
                .allMatch(Objects::isNull)) {
            return Optional.empty();
        }
        String url = required(database.url, "database.url");
        check(
                URL_WITH_NO_SECRET.matcher(url).matches() && Driver.parseURL(url, null) != null,
                "database.url must be like jdbc:postgresql://HOST:5432/DATABASE, with no password in it");
        check(
                bucket.endpoint == null || ENDPOINT.matcher(bucket.endpoint).matches(),
                "bucket.endpoint must be like https://HOST:PORT, with no key in it");
        check(
                lease.compareTo(SHORTEST_LEASE) >= 0 && lease.compareTo(LONGEST_LEASE) <= 0,
                "lease must be from 6s to 1h");
        check(!readerGrace.isNegative(), "reader-grace must be 0 or more");
        if (bucket.accessKey != null || bucket.secretKey != null) {
            check(StringUtils.hasText(bucket.accessKey), "bucket.access-key is not set, and the secret key needs it");
            check(StringUtils.hasText(bucket.secretKey), "bucket.secret-key is not set, and the access key needs it");
        }
        return Optional.of(new Cluster(
                new Cluster.Postgres(url, database.user, database.password),
                new Cluster.S3(
                        required(bucket.name, "bucket.name"),
                        bucket.endpoint == null ? null : URI.create(bucket.endpoint),
                        required(bucket.region, "bucket.region"),
                        bucket.accessKey,
                        bucket.secretKey),
                lease,
                readerGrace));
    }

    private static String required(@Nullable String value, String name) {
        check(value != null && !value.isBlank(), name + " is not set, and a cluster needs it");
        return Objects.requireNonNull(value);
    }

    private static void check(boolean holds, String fault) {
        if (!holds) {
            throw new UnusableStorageException(
                    "warpline.cluster." + fault + ".",
                    "Set it so, or set nothing under warpline.cluster to use the data folder.");
        }
    }
}
