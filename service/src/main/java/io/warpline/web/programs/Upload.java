package io.warpline.web.programs;

import io.warpline.format.Payload;
import io.warpline.format.ProgramBody;
import io.warpline.format.value.Value;
import io.warpline.onnx.OnnxModel;
import io.warpline.onnx.file.Bytes;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.plan.JobReader;
import io.warpline.plan.Program;
import io.warpline.plan.ProgramFinder;
import io.warpline.store.program.ProgramSource;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import io.warpline.text.TextModel;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.ProgramVersion;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.jobs.JobDocument;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** The put of a program, which has been read from a document of steps or from a model's files. */
record Upload(Program program, Supplier<ProgramSource> source, OptionalLong version, boolean dryRun) {
    static Upload read(String name, RequestDecoder decoder, JobReader reader, ProgramFinder callees) {
        return switch (decoder.programBody()) {
            case ProgramBody.Document(Payload payload) ->
                ofDocument(name, JobDocument.of(decoder, payload), reader, callees, decoder.memory());
            case ProgramBody.Model(List<ProgramBody.File> files) ->
                ofModel(name, new ModelParts(files, decoder), reader, decoder.memory());
        };
    }

    private static Upload ofDocument(
            String name, JobDocument document, JobReader reader, ProgramFinder callees, HostAllocator memory) {
        OptionalLong version = ProgramVersion.take(document.fields());
        boolean dryRun = takeDryRun(document.fields());
        Map<String, Value> fields = document.fields().rest();
        Program program = reader.readProgram(name, fields, document.inputs(), callees, memory);
        document.checkInputs(program.body());
        RequestHeaders.requireWellFormedConditions(program.body());
        return new Upload(program, () -> ProgramSource.of(program, fields, document.inputs(), memory), version, dryRun);
    }

    private static Upload ofModel(String name, ModelParts parts, JobReader reader, HostAllocator memory) {
        OptionalLong version = ProgramVersion.take(parts.options());
        boolean dryRun = takeDryRun(parts.options());
        Map<String, Value> given = parts.options().rest();
        Fields options = new Fields(given);
        // No device gets these weights, since calls read them from storage.
        var unsaved = new TensorSource.Key("", name);
        OnnxModel model = OnnxModel.read(Bytes.of(parts.model()), parts::externalData, options, unsaved, 0, memory);
        parts.requireAllUsed();
        return new Upload(
                reader.readModel(name, 0, withTokenizer(model, parts, options), options),
                () -> ProgramSource.ofModel(parts.model(), parts.tokenizer().orElse(null), parts.used(), given, memory),
                version,
                dryRun);
    }

    private static Program.Model withTokenizer(OnnxModel model, ModelParts parts, Fields options) {
        if (parts.tokenizer().isEmpty()) {
            TextModel.requireNoOptions(options);
            return model;
        }
        TextModel text = new TextModel(model, Bytes.of(parts.tokenizer().get()), options);
        text.checkTokenizer();
        return text;
    }

    private static boolean takeDryRun(NamedValues fields) {
        return fields.take("dryRun")
                .map(value -> OptionType.FLAG.read("dryRun", value))
                .orElse(false);
    }
}
