package io.warpline;

import io.warpline.problem.Problem;
import io.warpline.store.backup.Adoption;
import io.warpline.store.backup.Backup;
import io.warpline.store.backup.BlobCopy;
import io.warpline.store.backup.Import;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.db.UnusableStorageException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;

/** The commands that copy a service's data, or give it to a copy. They find it by the same settings as the service. */
final class CopyCommand {
    /** Each command, with the number of its operands and what to say when it fails. */
    private enum Verb {
        BACKUP(1, "The backup failed, and its folder is not a usable copy"),
        IMPORT(1, "The import failed, and can be run again"),
        FORK(0, "The fork failed, and can be run again"),
        TAKEOVER(0, "The takeover failed, and can be run again");

        private final int operands;
        private final String failure;

        Verb(int operands, String failure) {
            this.operands = operands;
            this.failure = failure;
        }

        static Optional<Verb> of(List<String> words) {
            return Arrays.stream(values())
                    .filter(verb -> words.indexOf(verb.name().toLowerCase(Locale.ROOT)) == 0)
                    .findFirst();
        }
    }

    private static final int FAILED = 1;

    /** An application of no parts, which is started for its settings alone. */
    private static final class Nothing {}

    private CopyCommand() {}

    static boolean isAskedFor(String[] arguments) {
        return Verb.of(words(arguments)).isPresent();
    }

    /** Gives the exit code. */
    static int run(String[] arguments) {
        List<String> words = words(arguments);
        Verb verb = Verb.of(words).orElseThrow();
        if (words.size() != 1 + verb.operands) {
            System.err.println(CommandLine.USAGE);
            return CommandLine.MISUSED;
        }
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Nothing.class)
                .web(WebApplicationType.NONE)
                .properties("logging.level.io.warpline.store.BlobReader=off")
                .run(arguments)) {
            BlobCopy.Report report = run(verb, words.getLast(), Binder.get(context.getEnvironment()));
            String blobs = report.blobs() + " blobs, " + Problem.bytes(report.bytes());
            System.out.println(
                    switch (verb) {
                        case BACKUP -> "Copied the records and %s, to %s.".formatted(blobs, words.getLast());
                        case IMPORT -> "Copied the records and %s, to the cluster.".formatted(blobs);
                        case FORK -> "The database now has its own copy of %s.".formatted(blobs);
                        case TAKEOVER -> "The database replaces the original, and now owns %s.".formatted(blobs);
                    });
            report.damage().forEach(damage -> System.err.println("Left out: " + damage));
            return report.damage().isEmpty() ? 0 : FAILED;
        } catch (UnusableStorageException refusal) {
            System.err.println(refusal.getMessage());
        } catch (IOException | SQLException | DataAccessException | Problem failure) {
            System.err.println(verb.failure + ": " + NestedExceptionUtils.getMostSpecificCause(failure));
        }
        return FAILED;
    }

    private static BlobCopy.Report run(Verb verb, String folder, Binder settings) throws IOException, SQLException {
        Optional<Cluster> cluster =
                settings.bindOrCreate("warpline.cluster", ClusterSettings.class).toCluster();
        return switch (verb) {
            case BACKUP ->
                cluster.isPresent()
                        ? Backup.take(cluster.get(), Path.of(folder))
                        : Backup.take(
                                settings.bindOrCreate("warpline", Settings.class)
                                        .dataDir(),
                                Path.of(folder));
            case IMPORT -> Import.run(Path.of(folder), required(cluster));
            case FORK -> Adoption.fork(required(cluster));
            case TAKEOVER -> Adoption.takeOver(required(cluster));
        };
    }

    private static Cluster required(Optional<Cluster> cluster) {
        return cluster.orElseThrow(() -> new UnusableStorageException(
                "This command needs a cluster.", "Give the warpline.cluster.* settings that its instances have."));
    }

    private static List<String> words(String[] arguments) {
        return new DefaultApplicationArguments(arguments).getNonOptionArgs();
    }
}
