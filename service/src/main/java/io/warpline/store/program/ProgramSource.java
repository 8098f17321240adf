package io.warpline.store.program;

import io.warpline.format.json.JsonDocuments;
import io.warpline.format.value.Value;
import io.warpline.format.value.ValueWriter;
import io.warpline.plan.Program;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/**
 * What a client put, in a form that can be put again.
 *
 * @param document standard JSON, which also has the options and the bare numbers that came beside the document
 * @param inputs the typed tensors that came beside it, and that the program reads; a model's external data, by location
 * @param model an ONNX file, beside which the document has only options
 * @param tokenizer the tokenizer.json of a model of text
 */
public record ProgramSource(
        MemorySegment document,
        SequencedMap<String, HostTensor> inputs,
        @Nullable MemorySegment model,
        @Nullable MemorySegment tokenizer) {
    private static final String INPUTS = "inputs";

    /** The source of a program that was read from these fields and attached inputs. */
    public static ProgramSource of(
            Program program, Map<String, Value> fields, Map<String, Value> attached, HostAllocator memory) {
        SequencedMap<String, HostTensor> typed = new LinkedHashMap<>();
        SequencedMap<String, BareValues> bare = new LinkedHashMap<>();
        for (String name : attached.keySet()) {
            switch (program.body().inputs().get(name)) {
                case HostTensor tensor -> typed.put(name, tensor);
                case BareValues values -> bare.put(name, values);
                case null, default -> {}
            }
        }
        return new ProgramSource(JsonDocuments.write(json -> write(fields, bare, json), memory), typed, null, null);
    }

    public static ProgramSource ofModel(
            MemorySegment model,
            @Nullable MemorySegment tokenizer,
            SequencedMap<String, HostTensor> externalData,
            Map<String, Value> options,
            HostAllocator memory) {
        return new ProgramSource(
                JsonDocuments.write(json -> write(options, Map.of(), json), memory), externalData, model, tokenizer);
    }

    private static void write(Map<String, Value> fields, Map<String, BareValues> bare, JsonGenerator json) {
        json.writeStartObject();
        fields.forEach((name, value) -> {
            if (bare.isEmpty() || !name.equals(INPUTS)) {
                ValueWriter.write(value, json.writeName(name));
            }
        });
        if (!bare.isEmpty()) {
            json.writeObjectPropertyStart(INPUTS);
            Value inline = fields.get(INPUTS);
            if (inline != null && !inline.isNull()) {
                inline.fields().forEach((name, value) -> ValueWriter.write(value, json.writeName(name)));
            }
            bare.forEach((name, values) -> JsonDocuments.writeBare(values, json.writeName(name)));
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    /** Its members in the version's blob. The same request always gives the same ones. */
    public SequencedMap<String, HostTensor> members() {
        SequencedMap<String, HostTensor> members = new LinkedHashMap<>();
        members.put(ProgramBlob.SOURCE, HostTensor.ofBytes(document));
        inputs.forEach((name, tensor) -> members.put(ProgramBlob.INPUTS + name, tensor));
        if (model != null) {
            members.put(ProgramBlob.MODEL, HostTensor.ofBytes(model));
        }
        if (tokenizer != null) {
            members.put(ProgramBlob.TOKENIZER, HostTensor.ofBytes(tokenizer));
        }
        return members;
    }
}
