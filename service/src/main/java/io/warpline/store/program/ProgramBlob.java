package io.warpline.store.program;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.binary.Safetensors;
import io.warpline.format.json.Json;
import io.warpline.format.json.JsonDocuments;
import io.warpline.format.value.ResidentLists;
import io.warpline.format.value.Value;
import io.warpline.plan.JobWriter;
import io.warpline.plan.Program;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.db.RecordJson;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** The layout of the blob that holds one version of a program. docs/storage.md lists its members. */
public final class ProgramBlob {
    /** Every instance keeps the parsed form of this document for as long as the program is called, so it is bounded. */
    private static final long MAX_DOCUMENT_BYTES = 16 << 20;

    /** The heap that a signature takes for each of its bytes, as text and once it is parsed. */
    private static final int SIGNATURE_HEAP_FACTOR = 8;

    private static final String DOCUMENT = "program.json";
    static final String SOURCE = "source.json";
    static final String MODEL = "model.onnx";
    static final String TOKENIZER = "tokenizer.json";
    private static final String SIGNATURE = "signature.json";

    /** The typed constants that came beside the source. */
    static final String INPUTS = "inputs/";

    /** The typed constants that were written in the source. */
    private static final String INLINE = "inline/";

    private final OpenBlob blob;

    ProgramBlob(OpenBlob blob) {
        this.blob = blob;
    }

    /** The members of a new version's blob. */
    public static SequencedMap<String, HostTensor> members(
            Program program, Signature signature, ProgramSource source, HostAllocator memory) {
        SequencedMap<String, HostTensor> members = source.members();
        if (program.model().isEmpty()) {
            addDocument(program, source, members, memory);
        }
        members.put(
                SIGNATURE,
                HostTensor.ofBytes(
                        MemorySegment.ofArray(RecordJson.write(signature).getBytes(UTF_8))));
        return members;
    }

    private static void addDocument(
            Program program, ProgramSource source, Map<String, HostTensor> members, HostAllocator memory) {
        JobWriter.Written written = JobWriter.write(program, memory);
        if (written.document().byteSize() > MAX_DOCUMENT_BYTES) {
            throw new Problem(
                            Code.TOO_LARGE,
                            "the program's steps and bare numbers take %s as JSON, and the limit is %s; give large constants a dtype, or send them as files."
                                    .formatted(
                                            Problem.bytes(written.document().byteSize()),
                                            Problem.bytes(MAX_DOCUMENT_BYTES)))
                    .inField("inputs");
        }
        written.attached().forEach((name, constant) -> {
            if (!source.inputs().containsKey(name)) {
                members.put(INLINE + name, constant);
            }
        });
        members.put(DOCUMENT, HostTensor.ofBytes(written.document()));
    }

    public boolean isModel() {
        return blob.types().containsKey(MODEL);
    }

    /** A model's file, or else the document. */
    public MemorySegment source(HostAllocator memory) {
        return blob.read(isModel() ? MODEL : SOURCE, memory).data();
    }

    Safetensors.Member model() {
        return blob.member(MODEL);
    }

    Optional<Safetensors.Member> tokenizer() {
        return blob.types().containsKey(TOKENIZER) ? Optional.of(blob.member(TOKENIZER)) : Optional.empty();
    }

    /** The options that a model was put with. */
    Value modelOptions(HostAllocator memory) {
        return Json.read(new String(blob.read(SOURCE, memory).data().toArray(JAVA_BYTE), UTF_8), memory);
    }

    public Signature signature(HostAllocator memory) {
        MemorySegment text = blob.read(SIGNATURE, memory).data();
        memory.useHeap(SIGNATURE_HEAP_FACTOR * text.byteSize());
        return RecordJson.read(new String(text.toArray(JAVA_BYTE), UTF_8), Signature.class);
    }

    /** The types of the constants that came beside the source. */
    public SequencedMap<String, TensorType> inputTypes() {
        SequencedMap<String, TensorType> types = new LinkedHashMap<>();
        blob.types().forEach((member, type) -> {
            if (member.startsWith(INPUTS)) {
                types.put(member.substring(INPUTS.length()), type);
            }
        });
        return types;
    }

    /** The constants that came beside the source. */
    public SequencedMap<String, HostTensor> inputs(HostAllocator memory) {
        SequencedMap<String, HostTensor> inputs = new LinkedHashMap<>();
        inputTypes().keySet().forEach(name -> inputs.put(name, blob.read(INPUTS + name, memory)));
        return inputs;
    }

    /**
     * The program's document, in which each callee has its version.
     *
     * @param text holds its text while it is parsed
     * @param parsed holds the value
     */
    Value document(HostAllocator text, HostAllocator parsed, ResidentLists lists) {
        MemorySegment json = blob.read(DOCUMENT, text).data();
        Value document = JsonDocuments.read(json, parsed, lists);
        text.release(json);
        return document;
    }

    /** Where each typed constant lies in the blob, by its name in the document. */
    SequencedMap<String, Safetensors.Member> constants() {
        SequencedMap<String, Safetensors.Member> constants = new LinkedHashMap<>();
        for (String member : blob.types().keySet()) {
            for (String folder : List.of(INPUTS, INLINE)) {
                if (member.startsWith(folder)) {
                    constants.put(member.substring(folder.length()), blob.member(member));
                }
            }
        }
        return constants;
    }
}
