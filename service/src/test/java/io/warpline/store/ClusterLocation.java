package io.warpline.store;

import static org.awaitility.Awaitility.await;

import io.warpline.store.backup.RecordCopy;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.tensor.TensorSource;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.flywaydb.core.Flyway;
import org.springframework.jdbc.core.simple.JdbcClient;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A new schema, or a new database, and a new bucket, on the tests' own servers. */
public final class ClusterLocation implements StorageLocation {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final String REGION = "us-east-1";

    private final ExternalServer postgres;

    /** The database's name, and any options of the driver. */
    private final String database;

    private final String bucket;
    private final Duration readerGrace;
    private final S3Client s3;

    /** With no grace for readers, an instance's sweep does what a folder's does. */
    public ClusterLocation() {
        this(Duration.ZERO);
    }

    public ClusterLocation(Duration readerGrace) {
        String name = newName();
        this(ExternalServer.POSTGRES, ExternalServer.USER + "?currentSchema=" + name, name, readerGrace);
        onceItServes(() -> sql().sql("create schema " + name).update());
        onceItServes(() -> s3.createBucket(create -> create.bucket(name)));
        onceItServes(() -> putObject("first", new byte[1]));
    }

    private ClusterLocation(ExternalServer postgres, String database, String bucket, Duration readerGrace) {
        this.postgres = postgres;
        this.database = database;
        this.bucket = bucket;
        this.readerGrace = readerGrace;
        ExternalServer.assumeInstalled();
        postgres.start();
        ExternalServer.S3.start();
        s3 = S3Client.builder()
                .endpointOverride(endpoint())
                .forcePathStyle(true)
                .region(Region.of(REGION))
                .defaultsMode(DefaultsMode.STANDARD)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(ExternalServer.USER, ExternalServer.SECRET)))
                .build();
    }

    private static String newName() {
        return "test" + COUNT.incrementAndGet();
    }

    /** The same bucket, with a database on the given server. */
    public ClusterLocation at(ExternalServer server, String database) {
        ClusterLocation there = new ClusterLocation(server, database, bucket, readerGrace);
        onceItServes(() -> there.sql().sql("select 1").query().singleRow());
        return there;
    }

    /** The same bucket, with an empty database, which can be dumped and restored. */
    public ClusterLocation withNewDatabase() {
        return withDatabaseFrom("template1");
    }

    public ClusterLocation withDatabaseFrom(String template) {
        String name = newName();
        at(postgres, ExternalServer.USER)
                .sql()
                .sql("create database " + name + " template " + template)
                .update();
        return at(postgres, name);
    }

    public ClusterLocation withBucketOf(ClusterLocation other) {
        return new ClusterLocation(postgres, database, other.bucket, readerGrace);
    }

    public String databaseName() {
        return database;
    }

    public Path dump(Path file) throws IOException {
        ExternalServer.run("pg_dump", "--dbname=" + address(), "--format=custom", "--file=" + file);
        return file;
    }

    /** Replaces the tables with those of a dump. */
    public ClusterLocation restore(Path dump) throws IOException {
        ExternalServer.run(
                "pg_restore", "--dbname=" + address(), "--clean", "--if-exists", "--single-transaction", "" + dump);
        return this;
    }

    /**
     * Gives an empty database the rows of a dump that version 0.1.0's cluster left, in tables that its own migration
     * makes. It is then as that cluster's database was, and no restored copy of it.
     */
    public void loadAsOriginal(Path dump) throws IOException {
        Flyway.configure()
                .dataSource(PostgresDatabase.source(database()))
                .locations("classpath:db/postgresql")
                .target("2")
                .load()
                .migrate();
        List<String> command = new ArrayList<>(List.of("pg_restore", "--dbname=" + address(), "--data-only"));
        RecordCopy.TABLES.forEach(table -> command.add("--table=" + table));
        command.add(dump.toString());
        ExternalServer.run(command.toArray(String[]::new));
        putObject("clusters/" + sql().sql("select id from cluster").query().singleValue(), new byte[1]);
    }

    private String address() {
        return "postgresql://%s@127.0.0.1:%d/%s".formatted(ExternalServer.USER, postgres.port(), database);
    }

    private static void onceItServes(ThrowingRunnable call) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(call);
    }

    private static URI endpoint() {
        return URI.create("http://127.0.0.1:" + ExternalServer.S3.port());
    }

    private Cluster.Postgres database() {
        return new Cluster.Postgres(
                "jdbc:postgresql://127.0.0.1:" + postgres.port() + "/" + database,
                ExternalServer.USER,
                ExternalServer.SECRET);
    }

    public JdbcClient sql() {
        return JdbcClient.create(PostgresDatabase.source(database()));
    }

    public Cluster cluster() {
        return new Cluster(
                database(),
                new Cluster.S3(bucket, endpoint(), REGION, ExternalServer.USER, ExternalServer.SECRET),
                Duration.ofSeconds(30),
                readerGrace);
    }

    /** The arguments that point a service here, and then {@code more}. */
    public String[] settings(String... more) {
        Stream<String> own = Stream.of(
                "database.url=" + database().url(),
                "database.user=" + ExternalServer.USER,
                "database.password=" + ExternalServer.SECRET,
                "bucket.name=" + bucket,
                "bucket.endpoint=" + endpoint(),
                "bucket.region=" + REGION,
                "bucket.access-key=" + ExternalServer.USER,
                "bucket.secret-key=" + ExternalServer.SECRET);
        return Stream.concat(own.map(setting -> "--warpline.cluster." + setting), Stream.of(more))
                .toArray(String[]::new);
    }

    @Override
    public Storage open(
            InstantSource clock, Consumer<TensorSource.Key> onDiscard, ObservedBlobFiles.Observer observer) {
        return Storage.join(cluster(), _ -> clock, onDiscard, files -> new ObservedBlobFiles(files, observer));
    }

    @Override
    public List<String> files() {
        String prefix = prefix();
        return s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix + "blobs/")).contents().stream()
                .map(object -> object.key().substring(prefix.length()))
                .toList();
    }

    private String prefix() {
        return sql().sql("select prefix from ownership").query(String.class).single();
    }

    public int unfinishedUploads() {
        return s3.listMultipartUploads(list -> list.bucket(bucket)).uploads().size();
    }

    public void putObject(String key, byte[] content) {
        s3.putObject(put -> put.bucket(bucket).key(key), RequestBody.fromBytes(content));
    }

    @Override
    public void tamper(String path, byte[] content) {
        if (content == null) {
            s3.deleteObject(delete -> delete.bucket(bucket).key(prefix() + path));
        } else {
            putObject(prefix() + path, content);
        }
    }

    @Override
    public byte[] content(String path) {
        return s3.getObjectAsBytes(get -> get.bucket(bucket).key(prefix() + path))
                .asByteArray();
    }
}
