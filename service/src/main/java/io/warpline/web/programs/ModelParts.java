package io.warpline.web.programs;

import io.warpline.format.ProgramBody;
import io.warpline.onnx.file.Bytes;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.text.TextModel;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;

/** The parts of a model's put: the ONNX file, its options, and its external data, which can come from nowhere else. */
final class ModelParts {
    private static final int MAX_OPTION_BYTES = 256;

    private final NamedValues options;
    private final ProgramBody.File model;
    private final Optional<MemorySegment> tokenizer;
    private final List<ProgramBody.File> others = new ArrayList<>();
    private final Set<ProgramBody.File> usedFiles = new HashSet<>();
    private final SequencedMap<String, HostTensor> used = new LinkedHashMap<>();

    /** A short part that is no file is an option. */
    ModelParts(List<ProgramBody.File> parts, RequestDecoder decoder) {
        options = decoder.query();
        List<ProgramBody.File> models = new ArrayList<>();
        List<MemorySegment> tokenizers = new ArrayList<>();
        for (ProgramBody.File part : parts) {
            if (part.name().equals(ProgramBody.MODEL_PART)) {
                models.add(part);
            } else if (part.name().equals(TextModel.TOKENIZER)) {
                tokenizers.add(part.bytes());
            } else if (part.fileName() == null && part.bytes().byteSize() <= MAX_OPTION_BYTES) {
                String text = new String(part.bytes().toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
                options.add(part.name(), Problem.blaming(part.name(), () -> decoder.text(text)));
            } else {
                others.add(part);
            }
        }
        if (models.size() > 1) {
            throw Problem.invalid(ProgramBody.MODEL_PART, "the part model is given twice; give it once.");
        }
        if (tokenizers.size() > 1) {
            throw Problem.invalid(TextModel.TOKENIZER, "the part tokenizer is given twice; give it once.");
        }
        model = models.getFirst();
        tokenizer = tokenizers.stream().findFirst();
    }

    Optional<MemorySegment> tokenizer() {
        return tokenizer;
    }

    /** Those of the query and of the parts. */
    NamedValues options() {
        return options;
    }

    MemorySegment model() {
        return model.bytes();
    }

    /** The part that has a location as its name, or else the only one that was read from a file of that name. */
    Bytes externalData(String location) {
        return Bytes.of(used.computeIfAbsent(location, this::find).data());
    }

    private HostTensor find(String location) {
        List<ProgramBody.File> found =
                others.stream().filter(it -> it.name().equals(location)).toList();
        if (found.isEmpty()) {
            String fileName = location.substring(location.lastIndexOf('/') + 1);
            found = others.stream()
                    .filter(it -> location.equals(it.fileName()) || fileName.equals(it.fileName()))
                    .toList();
        }
        // Two locations that differ only in their folders must not both get one file.
        if (found.size() != 1 || !usedFiles.add(found.getFirst())) {
            throw Problem.invalid(
                    ProgramBody.MODEL_PART,
                    "the model keeps weights in the file %s; send that once, as a part of that name beside the part model."
                            .formatted(Problem.quote(location)));
        }
        return HostTensor.ofBytes(found.getFirst().bytes());
    }

    /** The external data that the model reads, by location. */
    SequencedMap<String, HostTensor> used() {
        return used;
    }

    void requireAllUsed() {
        for (ProgramBody.File part : others) {
            if (!usedFiles.contains(part)) {
                throw Problem.invalid(
                        part.name(),
                        "the part %s is no option, and the model has no external data there; drop it."
                                .formatted(Problem.quote(part.name())));
            }
        }
    }
}
