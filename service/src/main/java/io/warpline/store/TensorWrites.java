package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.blob.Content;
import io.warpline.store.tensor.ColumnNames;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Retention;
import io.warpline.store.tensor.TensorStore.Staged;
import io.warpline.store.tensor.TensorStore.Written;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.zip.CRC32C;

/** A client's request to put or delete a whole tensor. It checks the precondition, and answers a retry as before. */
public record TensorWrites(Storage storage, TensorSource.Key key, Precondition condition, Claim claim) {
    /**
     * What a put did. It is kept for the idempotency key.
     *
     * @param checksum of the elements. They stream to the disk, so they are not in the fingerprint of the request.
     */
    public record Answer(Receipt tensor, boolean created, long checksum) {}

    public Answer put(Content content, Retention retention, HostAllocator memory) {
        Checksummed bytes = new Checksummed(content);
        if (!claim.hasKey()) {
            return write(content, retention, bytes);
        }
        String request = "put %s %s %s %s".formatted(key.name(), content.type(), retention.durable(), retention.ttl())
                + ColumnNames.inRequest(content.columnNames());
        Answer answer = claim.once(
                request,
                Map.of(),
                Answer.class,
                () -> write(
                        new Content(content.type(), bytes).withColumnNames(content.columnNames()), retention, bytes));
        bytes.readToEnd(memory);
        if (answer.checksum() != bytes.checksum()) {
            throw new Problem(
                    Code.IDEMPOTENCY_KEY_REUSED,
                    "the Idempotency-Key was used to put other values; give this request a new key.");
        }
        return answer;
    }

    private Answer write(Content content, Retention retention, Checksummed bytes) {
        storage.tensors().require(key, condition);
        try (Staged write = storage.tensors().stagePut(key, content, retention, condition)) {
            return storage.database().write(write.kind(), tx -> {
                Written written = write.commit(tx);
                Answer answer = new Answer(written.receipt(), written.created(), bytes.checksum());
                claim.record(tx, answer);
                return answer;
            });
        }
    }

    public void delete() {
        claim.changeOnce(
                "delete " + key.name(),
                storage.tensors().kindOfDelete(key),
                tx -> storage.tensors().delete(tx, key, condition));
    }

    /** A tensor's bytes, added to a checksum as they pass. CRC-32C is fast enough not to slow an upload. */
    private static final class Checksummed implements Content.Bytes {
        private static final long BLOCK = 1 << 20;

        private final Content content;
        private final CRC32C crc = new CRC32C();
        private long done;

        Checksummed(Content content) {
            this.content = content;
        }

        @Override
        public void fill(long offset, MemorySegment into) {
            content.bytes().fill(offset, into);
            crc.update(into.asByteBuffer());
            done = offset + into.byteSize();
        }

        /** Reads whatever has not been read, as in a retry, whose elements go nowhere. */
        void readToEnd(HostAllocator memory) {
            long total = content.type().bytes();
            if (done < total) {
                MemorySegment block = memory.allocate(Math.min(BLOCK, total - done));
                while (done < total) {
                    fill(done, block.asSlice(0, Math.min(BLOCK, total - done)));
                }
            }
        }

        long checksum() {
            return crc.getValue();
        }
    }
}
