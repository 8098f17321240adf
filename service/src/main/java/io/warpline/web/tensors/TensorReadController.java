package io.warpline.web.tensors;

import io.warpline.executor.ExecutorPool;
import io.warpline.format.Format;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.store.Storage;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Receipt;
import io.warpline.store.tensor.Snapshot;
import io.warpline.store.tensor.TensorInfo;
import io.warpline.store.tensor.TensorStore;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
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
    private final ExecutorPool pool;
    private final RequestDecoder.Factory decoders;

    TensorReadController(Storage storage, ExecutorPool pool, RequestDecoder.Factory decoders) {
        this.tensors = storage.tensors();
        this.pool = pool;
        this.decoders = decoders;
    }

    @GetMapping("/v1/tensors")
    void list(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields query = decoder.queryFields();
            Page page = Page.take(query, Page.MAX_SIZE);
            NameFilter names = Page.takeNames(query);
            Optional<Boolean> durable = query.take("durable", OptionType.FLAG);
            query.requireNoOthers();
            decoder.memory().useHeap(page.heapBytes());
            String tenant = Tenants.of(request);
            String after = Objects.requireNonNullElse(page.cursor(), "");
            List<TensorInfo> found = durable.isPresent()
                    ? tensors.list(tenant, names, after, page.itemsToFetch(), durable.get())
                    : tensors.list(tenant, names, after, page.itemsToFetch());
            Replies.json(
                    response,
                    json -> page.write(
                            "tensors",
                            found,
                            info -> info.key().name(),
                            info -> write(info.key(), Receipt.of(info), json),
                            json));
        }
    }

    @GetMapping("/v1/tensors/{name}/info")
    void info(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        TensorSource.Key key = new TensorSource.Key(Tenants.of(request), name);
        Receipt info = tensors.describe(key);
        TensorReplies.setVersion(info.version(), response);
        Replies.json(response, json -> write(key, info, json));
    }

    private void write(TensorSource.Key key, Receipt info, JsonGenerator json) {
        TensorReplies.writeInfo(info, json);
        TensorReplies.writeDevices(key, pool, json);
    }

    /** Reads and verifies all the rows before the reply begins, so that damage gives an error and not half a reply. */
    @GetMapping("/v1/tensors/{name}")
    void get(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            NamedValues query = decoder.query();
            ReplyFormat replyFormat = decoder.takeReplyFormat(query);
            Fields options = new Fields(query.rest());
            Optional<String> slice = options.take("rows", OptionType.TEXT);
            options.requireNoOthers();

            while (!send(name, slice, replyFormat, decoder.memory(), request, response)) {
                // The tensor was replaced between the reads of its info and of its columns' names.
            }
        }
    }

    /** Sends the rows, unless a CSV's header is no longer to be had for the version that it found. */
    private boolean send(
            String name,
            Optional<String> slice,
            ReplyFormat replyFormat,
            HostAllocator memory,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Format format;
        Optional<List<String>> header;
        HostTensor rows;
        try (Snapshot snapshot = tensors.snapshot(Tenants.of(request), Set.of(name))) {
            TensorInfo info = snapshot.info(name).orElseThrow(() -> TensorStore.notFound(name));
            Precondition condition = RequestHeaders.precondition(request);
            Precondition.Subject current = Precondition.Subject.tensor(name, Optional.of(info));
            condition.requireMatch(current);
            TensorReplies.setVersion(info.version(), response);
            response.setHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT);
            if (condition.excludes(current)) {
                response.setStatus(HttpServletResponse.SC_NOT_MODIFIED);
                return true;
            }
            RowRange range = RowRange.of(slice.orElse(":"), info.rows());
            TensorType type = slice.isEmpty() ? info.type() : info.typeOfRows(range.stop() - range.start());
            format = replyFormat.choose(Map.of(name, type));
            header = format == Format.CSV ? tensors.columnNames(info) : Optional.of(List.of());
            if (header.isEmpty()) {
                return false;
            }
            rows = snapshot.readRows(name, range.start(), range.stop(), memory);
        }
        if (format == Format.CSV) {
            TensorReplies.sendCsv(rows, header.get(), response);
        } else {
            TensorReplies.send(name, rows, format, replyFormat.encoding(), response);
        }
        return true;
    }
}
