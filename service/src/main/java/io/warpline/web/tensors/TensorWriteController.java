package io.warpline.web.tensors;

import io.warpline.executor.ExecutorPool;
import io.warpline.executor.HostMemory;
import io.warpline.format.Payload;
import io.warpline.format.binary.TensorStream;
import io.warpline.format.io.Limits;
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
import io.warpline.web.http.LimitSettings;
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
    private final TensorResidency holders;
    private final HostMemory hostMemory;
    private final Limits limits;

    TensorWriteController(Storage storage, ExecutorPool pool, HostMemory hostMemory, LimitSettings limits) {
        this.storage = storage;
        this.holders = new TensorResidency(pool);
        this.hostMemory = hostMemory;
        this.limits = limits.toLimits();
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
                HostMemory.Scope memory = hostMemory.openScope(Tenants.of(request))) {
            RequestDecoder incoming = new RequestDecoder(request, limits, memory);
            TensorBody body = TensorBody.of(incoming.query(), incoming.openBody(), PUT_OPTIONS);
            Fields options = body.options();
            Retention retention = takeRetention(options);
            DType bareType = takeBareType(options);
            options.requireNoOthers();
            Content content = body.tensor() instanceof TensorStream stream
                    ? streamed(stream, incoming, memory)
                    : Content.of(typed(body.tensor(), bareType, memory));
            written = new TensorWrites(storage, key, condition, claim).put(content, retention, memory);
        }
        if (written.created()) {
            response.setStatus(HttpServletResponse.SC_CREATED);
            response.setHeader(HttpHeaders.LOCATION, PathPrefix.of(request) + "/v1/tensors/" + name);
        }
        answer(key, written.tensor(), response, _ -> {});
    }

    /** The buffers that carry it to storage are held for as long as the client takes, so they are counted. */
    private Content streamed(TensorStream stream, RequestDecoder incoming, HostAllocator memory) {
        memory.useBuffers(storage.blobs().bufferBytesFor(stream.type().bytes()));
        return new Content(stream.type(), (_, into) -> incoming.read(stream, into));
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
        return options.take("defaultDtype", OptionType.DTYPE).orElse(DType.FLOAT64);
    }

    @PostMapping("/v1/tensors")
    void putCheckpoint(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String tenant = Tenants.of(request);
        Precondition condition = RequestHeaders.writeCondition(request);
        List<Receipt> stored;
        try (Claim claim = storage.keys().claim(tenant, RequestHeaders.idempotencyKey(request));
                HostMemory.Scope memory = hostMemory.openScope(tenant)) {
            RequestDecoder incoming = new RequestDecoder(request, limits, memory);
            CheckpointBody body = CheckpointBody.of(incoming.query(), incoming.body());
            Retention retention = takeRetention(body.options());
            DType bareType = takeBareType(body.options());
            body.options().requireNoOthers();
            stored = new CheckpointWrite(storage, tenant, condition, claim)
                    .put(body.tensors(value -> typed(value, bareType, memory)), retention);
        }
        Replies.json(response, json -> TensorReplies.writeStored(stored, json));
    }

    @PostMapping("/v1/tensors/{name}/rows")
    void append(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        RowWrites.Answer answer = writeRows(key, request, (incoming, writes) -> {
            TensorBody body = TensorBody.of(incoming.query(), incoming.body(), Set.of());
            body.options().requireNoOthers();
            return writes.append(body.tensor().operand());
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
        RowWrites.Answer answer = writeRows(key, request, (incoming, writes) -> {
            Fields fields = updateFields(incoming);
            Operand indices = operand(fields, "indices");
            Operand values = operand(fields, "values");
            fields.requireNoOthers();
            return writes.update(indices, values);
        });
        answer(key, answer.tensor(), response, _ -> {});
    }

    /** As with an op's operands, they are parameters, fields, members or parts; a lone array is the values. */
    private static Fields updateFields(RequestDecoder incoming) {
        NamedValues fields = incoming.query();
        switch (incoming.body()) {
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

    private static Operand operand(Fields fields, String name) {
        return Problem.blaming(
                name,
                () -> fields.take(name)
                        .orElseThrow(() -> new Problem(Code.INVALID_ARGUMENT, name + " is missing; add it."))
                        .operand());
    }

    private RowWrites.Answer writeRows(
            TensorSource.Key key,
            HttpServletRequest request,
            BiFunction<RequestDecoder, RowWrites, RowWrites.Answer> write) {
        try (Claim claim = storage.keys().claim(key.tenant(), RequestHeaders.idempotencyKey(request));
                HostMemory.Scope memory = hostMemory.openScope(Tenants.of(request))) {
            return write.apply(
                    new RequestDecoder(request, limits, memory),
                    new RowWrites(storage, key, RequestHeaders.writeCondition(request), claim, memory));
        }
    }

    @DeleteMapping("/v1/tensors/{name}")
    void delete(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        try (Claim claim = storage.keys().claim(key.tenant(), RequestHeaders.idempotencyKey(request));
                HostMemory.Scope memory = hostMemory.openScope(key.tenant())) {
            new RequestDecoder(request, limits, memory).requireNoFields();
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
            holders.write(key, json);
            more.accept(json);
        });
    }
}
