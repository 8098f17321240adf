package io.warpline.web.tensors;

import io.warpline.executor.ExecutorPool;
import io.warpline.format.Payload;
import io.warpline.format.binary.TensorStream;
import io.warpline.format.value.Value;
import io.warpline.op.BareTyping;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.CheckpointWrite;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.RowWrites;
import io.warpline.store.Storage;
import io.warpline.store.TensorWrites;
import io.warpline.store.blob.Content;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Retention;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Names;
import io.warpline.tensor.Operand;
import io.warpline.tensor.TensorSource;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.PathPrefix;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Puts, changes and deletes stored tensors. Each answers once its write is committed. */
@RestController
class TensorWriteController {
    private static final List<String> UPDATE_OPERANDS = List.of("indices", "values");
    private static final Set<String> PUT_OPTIONS = Set.of("durable", "ttl", "defaultDtype");

    private final Storage storage;
    private final ExecutorPool pool;
    private final RequestDecoder.Factory decoders;

    TensorWriteController(Storage storage, ExecutorPool pool, RequestDecoder.Factory decoders) {
        this.storage = storage;
        this.pool = pool;
        this.decoders = decoders;
    }

    @PutMapping("/v1/tensors/{name}")
    void put(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        TensorSource.Key key =
                new TensorSource.Key(Tenants.of(request), Problem.blaming("name", () -> Names.require(name)));
        Precondition condition = RequestHeaders.writeCondition(request);
        String idempotencyKey = RequestHeaders.idempotencyKey(request);
        if (idempotencyKey == null) { // A retry finds the version that its first attempt made.
            storage.tensors().require(key, condition);
        }
        TensorWrites.Answer written;
        try (Claim claim = storage.keys().claim(key.tenant(), idempotencyKey);
                RequestDecoder decoder = decoders.open(request)) {
            TensorBody body = TensorBody.of(decoder.query(), decoder.openBody(), PUT_OPTIONS);
            Fields options = body.options();
            Retention retention = takeRetention(options);
            DType bareType = takeBareType(options);
            options.requireNoOthers();
            Content content = body.tensor() instanceof TensorStream stream
                    ? streamed(stream, decoder)
                    : Content.of(typed(body.tensor(), bareType, decoder.memory()))
                            .withColumnNames(body.tensor().columnNames());
            written = new TensorWrites(storage, key, condition, claim).put(content, retention, decoder.memory());
        }
        if (written.created()) {
            response.setStatus(HttpServletResponse.SC_CREATED);
            response.setHeader(HttpHeaders.LOCATION, PathPrefix.of(request) + "/v1/tensors/" + name);
        }
        answer(key, written.tensor(), response, _ -> {});
    }

    /** Streams a body to storage. The buffers are held for as long as the client takes, so they are counted. */
    private Content streamed(TensorStream stream, RequestDecoder decoder) {
        decoder.memory().useBuffers(storage.blobs().bufferBytesFor(stream.type().bytes()));
        return new Content(stream.type(), (_, into) -> decoder.read(stream, into));
    }

    private static HostTensor typed(Value value, DType bareType, HostAllocator memory) {
        return switch (value.operand()) {
            case HostTensor tensor -> tensor;
            case BareValues bare -> bare.toTensor(BareTyping.typeAlone(bare, bareType), memory);
            case Operand.Named(String other) ->
                throw new Problem(Code.INVALID_ARGUMENT, "found the name " + Problem.quote(other) + "; give values.");
        };
    }

    private static Retention takeRetention(Fields options) {
        return new Retention(
                options.take("durable", OptionType.FLAG).orElse(true),
                options.takeSeconds("ttl").orElse(null));
    }

    private static DType takeBareType(Fields options) {
        return options.take("defaultDtype", OptionType.REAL_DTYPE).orElse(DType.FLOAT64);
    }

    @PostMapping("/v1/tensors")
    void putCheckpoint(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String tenant = Tenants.of(request);
        Precondition condition = RequestHeaders.writeCondition(request);
        List<Receipt> stored;
        try (Claim claim = storage.keys().claim(tenant, RequestHeaders.idempotencyKey(request));
                RequestDecoder decoder = decoders.open(request)) {
            CheckpointBody body = CheckpointBody.of(decoder.query(), decoder.body());
            Retention retention = takeRetention(body.options());
            DType bareType = takeBareType(body.options());
            body.options().requireNoOthers();
            stored = new CheckpointWrite(storage, tenant, condition, claim)
                    .put(
                            body.tensors(value -> typed(value, bareType, decoder.memory())),
                            body.columnNames(),
                            retention);
        }
        Replies.json(response, json -> TensorReplies.writeStored(stored, json));
    }

    @PostMapping("/v1/tensors/{name}/rows")
    void append(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        RowWrites.Answer answer = writeRows(key, request, (decoder, writes) -> {
            TensorBody body = TensorBody.of(decoder.query(), decoder.body(), Set.of());
            body.options().requireNoOthers();
            return writes.append(body.tensor().operand(), body.tensor().columnNames());
        });
        answer(key, answer.tensor(), response, json -> {
            json.writeNumberProperty("start", answer.start());
            json.writeNumberProperty("stop", answer.tensor().shape().getFirst());
        });
    }

    @PatchMapping("/v1/tensors/{name}/rows")
    void update(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        RowWrites.Answer answer = writeRows(key, request, (decoder, writes) -> {
            Fields fields = updateFields(decoder);
            Value indices = required(fields, "indices");
            Value values = required(fields, "values");
            fields.requireNoOthers();
            return writes.update(
                    Problem.blaming("indices", indices::operand),
                    Problem.blaming("values", values::operand),
                    values.columnNames());
        });
        answer(key, answer.tensor(), response, _ -> {});
    }

    /** Collects {@code indices} and {@code values} as an op's operands are collected. A lone array is the values. */
    private static Fields updateFields(RequestDecoder decoder) {
        NamedValues fields = decoder.query();
        switch (decoder.body()) {
            case Payload.Single(Value value) when value.isDocument() -> fields.addAll(value.fields());
            case Payload.Single(Value value) -> fields.add("values", value);
            case Payload.Archive archive -> fields.addMembers(archive.members());
            case Payload.Form form ->
                form.parts()
                        .forEach(part -> part.loneUnnamedMember()
                                .filter(_ -> UPDATE_OPERANDS.contains(part.name()))
                                .ifPresentOrElse(member -> fields.add(part.name(), member), () -> fields.add(part)));
            case Payload.Empty _, Payload.Text _ -> {}
        }
        fields.addByPosition(fields.takeUnnamedMembers(), UPDATE_OPERANDS);
        return new Fields(fields.rest());
    }

    private static Value required(Fields fields, String name) {
        return fields.take(name).orElseThrow(() -> Problem.invalid(name, name + " is missing; add it."));
    }

    private RowWrites.Answer writeRows(
            TensorSource.Key key,
            HttpServletRequest request,
            BiFunction<RequestDecoder, RowWrites, RowWrites.Answer> write) {
        try (Claim claim = storage.keys().claim(key.tenant(), RequestHeaders.idempotencyKey(request));
                RequestDecoder decoder = decoders.open(request)) {
            return write.apply(
                    decoder,
                    new RowWrites(storage, key, RequestHeaders.writeCondition(request), claim, decoder.memory()));
        }
    }

    @DeleteMapping("/v1/tensors/{name}")
    void delete(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        try (Claim claim = storage.keys().claim(key.tenant(), RequestHeaders.idempotencyKey(request));
                RequestDecoder decoder = decoders.open(request)) {
            decoder.requireNoFields();
            new TensorWrites(storage, key, RequestHeaders.writeCondition(request), claim).delete();
        }
        response.setStatus(HttpServletResponse.SC_NO_CONTENT);
    }

    private void answer(
            TensorSource.Key key, Receipt tensor, HttpServletResponse response, Consumer<JsonGenerator> more)
            throws IOException {
        TensorReplies.setVersion(tensor.version(), response);
        Replies.json(response, json -> {
            TensorReplies.writeInfo(tensor, json);
            TensorReplies.writeDevices(key, pool, json);
            more.accept(json);
        });
    }
}
