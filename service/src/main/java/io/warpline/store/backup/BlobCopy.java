package io.warpline.store.backup;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blob;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.BlobReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Copies the live blobs that a database refers to, and verifies their checksums on the way. */
public final class BlobCopy {
    /** What was copied, and a sentence for each blob that was left out because it is damaged. */
    public record Report(long blobs, long bytes, List<String> damage) {}

    /** A blob, and what users know its data as. */
    record Named(Blob blob, String owner) {}

    private static final int BATCH = 256;

    private final BlobFiles from;
    private final BlobFiles to;
    private final List<String> damage = new ArrayList<>();
    private long blobs;
    private long bytes;

    private BlobCopy(BlobFiles from, BlobFiles to) {
        this.from = from;
        this.to = to;
    }

    /** @param records a file of SQLite that nobody is writing */
    static Report run(Path records, BlobFiles from, BlobFiles to) throws IOException {
        return run(JdbcClient.create(new DriverManagerDataSource("jdbc:sqlite:" + records.toUri()))::sql, from, to);
    }

    static Report run(Function<String, JdbcClient.StatementSpec> records, BlobFiles from, BlobFiles to)
            throws IOException {
        BlobCopy copy = new BlobCopy(from, to);
        try (Stream<Named> named = live(records)) {
            named.forEach(copy::copy);
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
        return new Report(copy.blobs, copy.bytes, copy.damage);
    }

    /** The live, durable blobs. The caller closes the stream. */
    static Stream<Named> live(Function<String, JdbcClient.StatementSpec> records) {
        return records
                .apply("select " + Blob.COLUMNS + """
                        , coalesce((select case when name like '%@%' then 'the program "' else 'the tensor "' end
                                               || name || '"' from pieces where blob = path),
                                   (select 'the job ' || id from jobs where request_blob = path),
                                   (select 'the job ' || id from jobs where outputs_blob = path),
                                   'a blob') as owner
                        from blobs where state = 'live'""")
                .withFetchSize(BATCH)
                .query((row, number) -> new Named(Blob.from(row), row.getString("owner")))
                .stream()
                .filter(named -> !Blob.isScratch(named.blob().path()));
    }

    private void copy(Named named) {
        Blob blob = named.blob();
        try (BlobReader reader = new BlobReader(from, blob, named.owner());
                BlobFiles.Output output = to.create(blob.path(), blob.bytes())) {
            reader.read(0, blob.bytes(), 0, (offset, bytesRead) -> {
                Uncheck.run(() -> output.write(bytesRead.asByteBuffer()));
            });
            output.sync();
            blobs++;
            bytes += blob.bytes();
        } catch (Problem problem) {
            if (problem.code() != Code.DATA_DAMAGED) {
                throw problem;
            }
            damage.add(problem.detail());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
