package io.warpline.web.tensors;

import io.warpline.executor.ExecutorPool;
import io.warpline.executor.HostMemory;
import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.store.Storage;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Snapshot;
import io.warpline.store.tensor.TensorInfo;
import io.warpline.store.tensor.TensorStore;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import io.warpline.web.http.LimitSettings;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.Page;
import io.warpline.web.http.Replies;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Lists, describes and sends stored tensors. */
@RestController
class TensorReadController {
    private final TensorStore tensors;
    private final TensorResidency holders;
    private final HostMemory hostMemory;
    private final Limits limits;

    TensorReadController(Storage storage, ExecutorPool pool, HostMemory hostMemory, LimitSettings limits) {
        this.tensors = storage.tensors();
        this.holders = new TensorResidency(pool);
        this.hostMemory = hostMemory;
        this.limits = limits.toLimits();
    }

    @GetMapping("/v1/tensors")
    void list(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (HostMemory.Scope memory = hostMemory.openScope(Tenants.of(request))) {
            Fields query = new RequestDecoder(request, limits, memory).queryFields();
            Page page = Page.take(query, Page.MAX_SIZE);
            query.requireNoOthers();
            memory.useHeap(page.heapBytes());
            List<TensorInfo> found = tensors.list(
                    Tenants.of(request), Objects.requireNonNullElse(page.cursor(), ""), page.itemsToFetch());
            Replies.json(
                    response,
                    json -> page.write("tensors", found, info -> info.key().name(), info -> write(info, json), json));
        }
    }

    @GetMapping("/v1/tensors/{name}/info")
    void info(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        TensorInfo info = tensors.info(new TensorSource.Key(Tenants.of(request), name));
        TensorReplies.setVersion(info.version(), response);
        Replies.json(response, json -> write(info, json));
    }

    private void write(TensorInfo info, JsonGenerator json) {
        TensorReplies.writeInfo(Receipt.of(info), json);
        holders.write(info.key(), json);
    }

    /** The rows are read and checked whole before the reply begins, so damage is told and never half sent. */
    @GetMapping("/v1/tensors/{name}")
    void get(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (HostMemory.Scope memory = hostMemory.openScope(Tenants.of(request))) {
            RequestDecoder incoming = new RequestDecoder(request, limits, memory);
            NamedValues query = incoming.query();
            ReplyFormat wish = ReplyFormat.take(query, incoming.accept());
            Fields options = new Fields(query.rest());
            Optional<String> slice = options.take("rows", OptionType.TEXT);
            options.requireNoOthers();

            Format format;
            HostTensor rows;
            try (Snapshot snapshot = tensors.snapshot(Tenants.of(request), Set.of(name))) {
                TensorInfo info = snapshot.info(name).orElseThrow(() -> TensorStore.notFound(name));
                Precondition condition = RequestHeaders.precondition(request);
                condition.requireMatch(name, Optional.of(info));
                TensorReplies.setVersion(info.version(), response);
                response.setHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT);
                if (condition.excludes(Optional.of(info))) {
                    response.setStatus(HttpServletResponse.SC_NOT_MODIFIED);
                    return;
                }
                RowRange range = RowRange.of(slice.orElse(":"), info.rows());
                TensorType type = slice.isEmpty() ? info.type() : info.typeOfRows(range.stop() - range.start());
                format = wish.choose(Map.of(name, type), limits);
                rows = snapshot.find(name).orElseThrow().readRows(range.start(), range.stop(), memory);
            }
            TensorReplies.send(name, rows, format, wish.encoding(), response);
        }
    }
}
