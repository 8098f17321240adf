package io.warpline.web.programs;

import io.warpline.format.Format;
import io.warpline.format.io.FileElements;
import io.warpline.format.json.JsonTensorWriter;
import io.warpline.plan.Fields;
import io.warpline.store.Storage;
import io.warpline.store.program.ProgramBlob;
import io.warpline.store.program.ProgramInfo;
import io.warpline.store.program.ProgramStore;
import io.warpline.store.program.Signature;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.Precondition;
import io.warpline.tensor.HostTensor;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.Page;
import io.warpline.web.http.ProgramVersion;
import io.warpline.web.http.Replies;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Lists and describes saved programs, and sends what was put. */
@RestController
class ProgramReadController {
    private final ProgramStore programs;
    private final RequestDecoder.Factory decoders;

    ProgramReadController(Storage storage, RequestDecoder.Factory decoders) {
        this.programs = storage.programs();
        this.decoders = decoders;
    }

    @GetMapping("/v1/programs")
    void list(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            Fields query = decoder.queryFields();
            NameFilter names = Page.takeNames(query);
            Page page = Page.take(query, Page.MAX_SIZE);
            query.requireNoOthers();
            decoder.memory().useHeap(page.heapBytes());
            List<ProgramInfo> found = programs.list(
                    Tenants.of(request), names, Objects.requireNonNullElse(page.cursor(), ""), page.itemsToFetch());
            Replies.json(
                    response,
                    json -> page.write(
                            "programs", found, ProgramInfo::name, info -> ProgramReplies.writeInfo(info, json), json));
        }
    }

    @GetMapping("/v1/programs/{name}")
    void describe(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            ProgramInfo info = find(name, decoder.query(), request);
            Signature signature = programs.read(info, blob -> blob.signature(decoder.memory()));
            List<Long> versions = programs.versions(info.tenant(), name);
            ProgramReplies.setVersion(info, response);
            Replies.json(response, json -> ProgramReplies.writeDescription(info, versions, signature, json));
        }
    }

    @GetMapping("/v1/programs/{name}/source")
    void source(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            ProgramInfo info = find(name, decoder.query(), request);
            if (answerIfUnchanged(info, request, response)) {
                return;
            }
            MemorySegment source = programs.read(info, blob -> blob.source(decoder.memory()));
            response.setContentType((programs.read(info, ProgramBlob::isModel) ? Format.RAW : Format.JSON).mediaType());
            response.setContentLengthLong(source.byteSize());
            FileElements.write(source, response.getOutputStream());
        }
    }

    @GetMapping("/v1/programs/{name}/inputs")
    void inputs(@PathVariable String name, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        try (RequestDecoder decoder = decoders.open(request)) {
            NamedValues query = decoder.query();
            ReplyFormat replyFormat = decoder.takeReplyFormat(query);
            ProgramInfo info = find(name, query, request);
            response.setHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT);
            if (answerIfUnchanged(info, request, response)) {
                return;
            }
            Format format = replyFormat.choose(programs.read(info, ProgramBlob::inputTypes));
            SequencedMap<String, HostTensor> inputs = programs.read(info, blob -> blob.inputs(decoder.memory()));
            if (format == Format.JSON) {
                Replies.json(
                        response,
                        json -> JsonTensorWriter.writeAll(inputs, replyFormat.encoding(), json.writeName("inputs")));
            } else {
                Replies.file(format, inputs, Map.of(), response);
            }
        }
    }

    /** The version that the rest of the query names. */
    private ProgramInfo find(String name, NamedValues query, HttpServletRequest request) {
        Fields fields = new Fields(query.rest());
        OptionalLong version = ProgramVersion.take(fields);
        fields.requireNoOthers();
        return programs.info(Tenants.of(request), name, version);
    }

    /** Checks the request's conditions, and answers 304 if the client already has this version. */
    private static boolean answerIfUnchanged(
            ProgramInfo info, HttpServletRequest request, HttpServletResponse response) {
        Precondition condition = RequestHeaders.precondition(request);
        Precondition.Subject current = ProgramStore.subject(info.name(), Optional.of(info));
        condition.requireMatch(current);
        ProgramReplies.setVersion(info, response);
        boolean unchanged = condition.excludes(current);
        if (unchanged) {
            response.setStatus(HttpServletResponse.SC_NOT_MODIFIED);
        }
        return unchanged;
    }
}
