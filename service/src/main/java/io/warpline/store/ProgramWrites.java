package io.warpline.store;

import io.warpline.plan.Program;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database.Write;
import io.warpline.store.program.ProgramBlob;
import io.warpline.store.program.ProgramInfo;
import io.warpline.store.program.ProgramSource;
import io.warpline.store.program.ProgramStore;
import io.warpline.store.program.Signature;
import io.warpline.store.tensor.Precondition;
import io.warpline.tensor.HostAllocator;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * A client's request to put or delete a program. It checks the precondition, and answers a retry as before.
 *
 * @param version in a put, the number that the new version must get; in a delete, the only one that goes
 */
public record ProgramWrites(
        Storage storage, String tenant, String name, OptionalLong version, Precondition condition, Claim claim) {
    /** What a put did. It is kept for the idempotency key. */
    public record Answer(ProgramInfo info, boolean created, Signature signature) {}

    /** Checks and saves a version. A retry is not checked, since the tensors that it reads may have changed. */
    public Answer put(Program program, ProgramSource source, Supplier<Signature> check, HostAllocator memory) {
        return claim.once(describe("put"), source.members(), Answer.class, () -> {
            storage.programs().require(tenant, name, condition);
            return write(program, source, check.get(), memory);
        });
    }

    private Answer write(Program program, ProgramSource source, Signature signature, HostAllocator memory) {
        ProgramStore programs = storage.programs();
        try (StagedBlob blob = programs.stage(tenant, name, ProgramBlob.members(program, signature, source, memory))) {
            return storage.database().write(Write.ADDING, tx -> {
                ProgramStore.Written written = programs.commit(tx, tenant, program, blob, condition);
                requireNumber(written.info().version());
                Answer answer = new Answer(written.info(), written.created(), signature);
                claim.record(tx, answer);
                return answer;
            });
        }
    }

    private void requireNumber(long next) {
        if (version.orElse(next) != next) {
            throw new Problem(
                            Code.CONFLICT,
                            "the next version of %s is %d, not %d, since a version never changes and no number is used again; leave version out."
                                    .formatted(Problem.quote(name), next, version.getAsLong()))
                    .inField("version");
        }
    }

    public void delete() {
        claim.changeOnce(
                describe("delete"),
                Write.FREEING,
                tx -> storage.programs().delete(tx, tenant, name, version, condition));
    }

    private String describe(String verb) {
        return "%s program %s %s".formatted(verb, name, version.isPresent() ? version.getAsLong() : "");
    }
}
