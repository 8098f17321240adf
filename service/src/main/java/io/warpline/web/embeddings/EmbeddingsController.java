package io.warpline.web.embeddings;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import io.warpline.format.Payload;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.format.value.JsonArrayValue;
import io.warpline.format.value.NumberValue;
import io.warpline.format.value.Value;
import io.warpline.job.PreparedJob;
import io.warpline.job.Programs;
import io.warpline.job.SynchronousJobs;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.text.TextModel;
import io.warpline.web.http.JobNames;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.ProgramVersion;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.Tenants;
import io.warpline.web.jobs.JobReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Serves OpenAI's route for embeddings, as a synchronous call of a model that has a tokenizer. */
@RestController
class EmbeddingsController {
    private enum Encoding {
        FLOAT,
        BASE64
    }

    private static final String INPUT = "input";
    private static final List<String> JOB_OPTIONS = List.of("device", "timeout", "name");

    private final JobReader reader;
    private final Programs programs;
    private final SynchronousJobs synchronous;
    private final RequestDecoder.Factory decoders;

    EmbeddingsController(
            JobReader reader, Programs programs, SynchronousJobs synchronous, RequestDecoder.Factory decoders) {
        this.reader = reader;
        this.programs = programs;
        this.synchronous = synchronous;
        this.decoders = decoders;
    }

    @PostMapping("/v1/embeddings")
    void embed(HttpServletRequest request, HttpServletResponse response) throws IOException {
        long receivedAt = System.nanoTime();
        String tenant = Tenants.of(request);
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields fields = fields(decoder);
            String model = fields.take("model", OptionType.TEXT).orElseThrow(() -> missing("model"));
            Value input = fields.take(INPUT).orElseThrow(() -> missing(INPUT));
            Encoding encoding = fields.take("encoding_format", OptionType.choice(Encoding.class))
                    .orElse(Encoding.FLOAT);
            Optional<Long> dimensions = fields.take("dimensions", OptionType.INTEGER);
            OptionalLong version = ProgramVersion.take(fields);
            fields.take("user"); // It names an end user to OpenAI, and changes no answer.
            Map<String, Value> call = new HashMap<>();
            JOB_OPTIONS.forEach(option -> fields.take(option).ifPresent(value -> call.put(option, value)));
            fields.requireNoOthers();
            requireNoIds(input);

            Program program = programs.require(tenant, model, version, call, decoder.memory());
            Program.TextModel text = program.textModel().orElseThrow(() -> takesNoText(model));
            call.putAll(Problem.blaming(INPUT, () -> text.encode(input, decoder.memory())));
            JobSpec spec = reader.readProgramCall(program, call, null, decoder.memory());
            JobNames.assign(request, spec);
            SynchronousJobs.Completed done = synchronous.run(tenant, spec, null, decoder.memory(), receivedAt, job -> {
                JobReplies.setPlannedHeaders(job, receivedAt, response);
                dimensions.ifPresent(wanted -> requireWidth(wanted, job));
                if (encoding == Encoding.FLOAT) {
                    requireWritable(job, decoder);
                }
            });
            JobReplies.setHeaders(done.result(), response);
            HostTensor embeddings =
                    Objects.requireNonNull(done.result().outputs().get(TextModel.EMBEDDING));
            int tokens = Arrays.stream(
                            TextModel.lengths(spec.soleCall().orElseThrow().arguments()))
                    .sum();
            Replies.json(response, json -> write(model, embeddings, encoding, tokens, json));
        }
    }

    private static Fields fields(RequestDecoder decoder) {
        NamedValues fields = decoder.query();
        if (!(decoder.body() instanceof Payload.Single(Value body) && body.hasFields())) {
            throw new Problem(Code.INVALID_ARGUMENT, "the body must be a JSON object with model and input.");
        }
        fields.addAll(body.fields());
        return new Fields(fields.rest());
    }

    private static Problem missing(String field) {
        return Problem.invalid(field, field + " is missing; add it.");
    }

    private static Problem takesNoText(String model) {
        return Problem.invalid(
                "model",
                "the program %s takes no text; put its model with a tokenizer.json, as the part tokenizer."
                        .formatted(Problem.quote(model)));
    }

    /** Ids would give embeddings that look right and mean nothing, since they come from OpenAI's tokenizer. */
    private static void requireNoIds(Value input) {
        if (input instanceof JsonArrayValue list
                && list.first().filter(EmbeddingsController::isIds).isPresent()) {
            throw Problem.invalid(
                    INPUT,
                    "input has token ids, which come from another tokenizer than this model's; send the texts. In LangChain, set check_embedding_ctx_length=False.");
        }
    }

    private static boolean isIds(Value item) {
        return item instanceof JsonArrayValue list
                ? list.first().filter(EmbeddingsController::isIds).isPresent()
                : item instanceof NumberValue number && number.isWhole();
    }

    private static void requireWidth(long wanted, PreparedJob job) {
        long width = job.outputTypes().firstEntry().getValue().shape().extent(1);
        if (wanted != width) {
            throw Problem.invalid(
                    "dimensions", "the model's embeddings have %d dimensions; drop dimensions.".formatted(width));
        }
    }

    private static void requireWritable(PreparedJob job, RequestDecoder decoder) {
        if (JsonTensorWriter.refusal(job.outputTypes().values(), decoder.limits())
                .isPresent()) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the embeddings have too many numbers for JSON; send fewer texts, or set encoding_format to base64.");
        }
    }

    private static void write(String model, HostTensor embeddings, Encoding encoding, int tokens, JsonGenerator json) {
        json.writeStringProperty("object", "list");
        json.writeArrayPropertyStart("data");
        long rowBytes = embeddings.shape().extent(1) * Float.BYTES;
        for (long row = 0; row < embeddings.shape().extent(0); row++) {
            json.writeStartObject();
            json.writeStringProperty("object", "embedding");
            json.writeNumberProperty("index", row);
            writeVector(embeddings.data().asSlice(row * rowBytes, rowBytes), encoding, json.writeName("embedding"));
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeStringProperty("model", model);
        json.writeObjectPropertyStart("usage");
        json.writeNumberProperty("prompt_tokens", tokens);
        json.writeNumberProperty("total_tokens", tokens);
        json.writeEndObject();
    }

    private static void writeVector(MemorySegment vector, Encoding encoding, JsonGenerator json) {
        if (encoding == Encoding.BASE64) {
            json.writeString(Base64.getEncoder().encodeToString(vector.toArray(JAVA_BYTE)));
            return;
        }
        json.writeStartArray();
        for (float element : vector.toArray(JAVA_FLOAT_UNALIGNED)) {
            json.writeNumber(element);
        }
        json.writeEndArray();
    }
}
