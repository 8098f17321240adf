package io.warpline.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.json.JsonDocuments;
import io.warpline.format.value.Value;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.plan.JobSpec.Origin;
import io.warpline.plan.JobWriter;
import io.warpline.plan.ProgramFinder;
import io.warpline.store.Storage;
import io.warpline.store.blob.Content;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.RecordJson;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes and reads a background job's two blobs: its request (the document and the inputs), and its outputs. */
final class JobBlobs {
    private static final String DOCUMENT = "job.json";
    private static final String ORIGIN = "origin.json";
    private static final String INPUTS = "inputs/";
    private static final String OUTPUTS = "outputs/";

    /** A job that was accepted is read back whatever the limits have since become. */
    private static final JobReader READER = new JobReader(Integer.MAX_VALUE);

    /** A job's {@link Origin}, in the form in which it is kept. The requests that release 0.1.0 accepted have none. */
    private record SavedOrigin(long firstSeed, List<SavedProblem> warnings) {}

    private final Storage storage;

    JobBlobs(Storage storage) {
        this.storage = storage;
    }

    /** The members of a job's request blob. Each program that it calls has its version there. */
    static SequencedMap<String, HostTensor> request(JobSpec spec, HostAllocator memory) {
        return members(JobWriter.write(spec, memory));
    }

    /** What the client sent, for its idempotency key. A retry gives the same, even if a program has a newer version. */
    static SequencedMap<String, HostTensor> requestAsSent(JobSpec spec, HostAllocator memory) {
        return members(JobWriter.writeAsSent(spec, memory));
    }

    private static SequencedMap<String, HostTensor> members(JobWriter.Written written) {
        SequencedMap<String, HostTensor> members = prefixed(INPUTS, written.attached());
        members.put(DOCUMENT, HostTensor.ofBytes(written.document()));
        return members;
    }

    StagedBlob stageOutputs(String tenant, String id, Map<String, HostTensor> outputs) {
        return stage(tenant, id, prefixed(OUTPUTS, outputs));
    }

    /** @param request what {@link #request} gave */
    StagedBlob stageRequest(
            String tenant, String id, SequencedMap<String, HostTensor> request, Origin origin, HostAllocator memory) {
        SavedOrigin saved = new SavedOrigin(
                origin.firstSeed(),
                origin.warnings().stream().map(SavedProblem::of).toList());
        byte[] text = RecordJson.write(saved).getBytes(UTF_8);
        HostTensor member = HostTensor.allocate(new TensorType(DType.UINT8, Shape.of(text.length)), memory);
        member.data().copyFrom(MemorySegment.ofArray(text));
        SequencedMap<String, HostTensor> members = new LinkedHashMap<>(request);
        members.put(ORIGIN, member);
        return stage(tenant, id, members);
    }

    private StagedBlob stage(String tenant, String id, SequencedMap<String, HostTensor> members) {
        SequencedMap<String, Content> contents = new LinkedHashMap<>();
        members.forEach((name, tensor) -> contents.put(name, Content.of(tensor)));
        return storage.blobs()
                .stage(tenant, Map.of("job", id), contents, storage.quota().admission(tenant));
    }

    /** Empty if the job has ended, and its request has gone. */
    Optional<JobSpec> readRequest(JobRow row, List<String> outputNames, HostAllocator memory) {
        return read(
                row.requestBlob(),
                "the request of the job " + row.id(),
                blob -> readRequest(blob, outputNames, storage.programs().pinnedFinder(row.tenant(), memory), memory));
    }

    private <T> Optional<T> read(@Nullable String path, String owner, Function<OpenBlob, T> reader) {
        try (OpenBlob blob =
                path == null ? null : storage.blobs().openIfLive(path, owner).orElse(null)) {
            return Optional.ofNullable(blob).map(reader);
        }
    }

    private static JobSpec readRequest(
            OpenBlob blob, List<String> outputNames, ProgramFinder programs, HostAllocator memory) {
        Map<String, Value> inputs = new LinkedHashMap<>();
        for (String member : blob.types().keySet()) {
            if (member.startsWith(INPUTS)) {
                inputs.put(member.substring(INPUTS.length()), Value.of(blob.read(member, memory)));
            }
        }
        MemorySegment text = blob.read(DOCUMENT, memory).data();
        boolean firstRelease = !blob.types().containsKey(ORIGIN);
        Value document = JsonDocuments.read(
                firstRelease ? JsonDocuments.withWholeNumbersAsIntegers(text, memory) : text, memory);
        JobSpec spec = READER.readJob(document.fields(), inputs, programs);
        SequencedMap<String, String> outputs = new LinkedHashMap<>();
        spec.outputs().values().forEach(value -> outputs.put(outputNames.get(outputs.size()), value));
        return spec.withOutputs(outputs).withOrigin(firstRelease ? new Origin(0, List.of()) : readOrigin(blob, memory));
    }

    private static Origin readOrigin(OpenBlob blob, HostAllocator memory) {
        byte[] text = blob.read(ORIGIN, memory).data().toArray(ValueLayout.JAVA_BYTE);
        SavedOrigin saved = RecordJson.read(new String(text, UTF_8), SavedOrigin.class);
        return new Origin(
                saved.firstSeed,
                saved.warnings.stream().map(SavedProblem::toProblem).toList());
    }

    /** Empty if the job has been deleted. */
    Optional<SequencedMap<String, HostTensor>> readOutputs(JobRow row, Collection<String> names, HostAllocator memory) {
        SequencedMap<String, HostTensor> outputs = new LinkedHashMap<>();
        if (names.isEmpty()) {
            return Optional.of(outputs);
        }
        return read(row.outputsBlob(), "the output of the job " + row.id(), blob -> {
            names.forEach(name -> outputs.put(name, blob.read(OUTPUTS + name, memory)));
            return outputs;
        });
    }

    private static SequencedMap<String, HostTensor> prefixed(String prefix, Map<String, HostTensor> tensors) {
        SequencedMap<String, HostTensor> members = new LinkedHashMap<>();
        tensors.forEach((name, tensor) -> members.put(prefix + name, tensor));
        return members;
    }
}
