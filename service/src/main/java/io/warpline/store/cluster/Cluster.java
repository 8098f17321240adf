package io.warpline.store.cluster;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the database and the bucket that the instances of a cluster share.
 *
 * @param lease how long an instance may be silent before others take its jobs
 * @param readerGrace how long a replaced version is kept, for other instances' readers
 */
public record Cluster(Postgres database, S3 bucket, Duration lease, Duration readerGrace) {
    /** The database. Its JDBC URL has no secret in it. */
    public record Postgres(
            String url, @Nullable String user, @Nullable String password) {
        /** The hosts and the database's name, without the driver's options. */
        public String address() {
            return url.replaceFirst("\\?.*", "");
        }

        @Override
        public String toString() {
            return url;
        }
    }

    /** The bucket. With no endpoint it is at Amazon's own, and with no key the AWS SDK looks for credentials. */
    public record S3(
            String name,
            @Nullable URI endpoint,
            String region,
            @Nullable String accessKey,
            @Nullable String secretKey) {
        @Override
        public String toString() {
            return name + " at " + (endpoint == null ? "Amazon S3" : endpoint);
        }
    }
}
