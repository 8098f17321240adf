package io.warpline.web.programs;

import io.warpline.job.Programs;
import io.warpline.plan.Fields;
import io.warpline.plan.JobReader;
import io.warpline.plan.Notes;
import io.warpline.plan.Program;
import io.warpline.store.IdempotencyKeys.Claim;
import io.warpline.store.ProgramWrites;
import io.warpline.store.Storage;
import io.warpline.store.program.ProgramInfo;
import io.warpline.store.program.Signature;
import io.warpline.store.tensor.Precondition;
import io.warpline.tensor.HostAllocator;
import io.warpline.web.http.PathPrefix;
import io.warpline.web.http.ProgramVersion;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import io.warpline.web.jobs.NoteReplies;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.springframework.http.HttpHeaders;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Saves and deletes programs. Each answers once its write is committed. */
@RestController
class ProgramWriteController {
    private final Storage storage;
    private final Programs programs;
    private final JobReader reader;
    private final RequestDecoder.Factory decoders;

    ProgramWriteController(Storage storage, Programs programs, JobReader reader, RequestDecoder.Factory decoders) {
        this.storage = storage;
        this.programs = programs;
        this.reader = reader;
        this.decoders = decoders;
    }

    @PutMapping("/v1/programs/{name}")
    void put(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) throws IOException {
        String tenant = Tenants.of(request);
        programs.requireName(tenant, name);
        Precondition condition = RequestHeaders.writeCondition(request);
        String idempotencyKey = RequestHeaders.idempotencyKey(request);
        if (idempotencyKey == null) { // A retry finds the version that its first attempt made.
            storage.programs().require(tenant, name, condition);
        }
        try (Claim claim = storage.keys().claim(tenant, idempotencyKey);
                RequestDecoder decoder = decoders.open(request)) {
            HostAllocator memory = decoder.memory();
            Upload upload =
                    Upload.read(name, decoder, reader, storage.programs().finder(tenant, memory));
            Program program = upload.program();
            if (upload.dryRun()) {
                answerDryRun(program, programs.check(tenant, program, memory), response);
                return;
            }
            answer(
                    program,
                    new ProgramWrites(storage, tenant, name, upload.version(), condition, claim)
                            .put(program, upload.source().get(), () -> programs.check(tenant, program, memory), memory),
                    request,
                    response);
        }
    }

    private static void answerDryRun(Program program, Signature signature, HttpServletResponse response)
            throws IOException {
        Replies.json(response, json -> {
            json.writeStringProperty("name", program.name());
            ProgramReplies.writeSignature(signature, json);
            writeWarnings(program, json);
        });
    }

    private void answer(
            Program program, ProgramWrites.Answer written, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        ProgramInfo info = written.info();
        if (written.created()) {
            response.setStatus(HttpServletResponse.SC_CREATED);
            response.setHeader(HttpHeaders.LOCATION, PathPrefix.of(request) + "/v1/programs/" + info.name());
        }
        List<Long> versions = storage.programs().versions(info.tenant(), info.name());
        ProgramReplies.setVersion(info, response);
        Replies.json(response, json -> {
            ProgramReplies.writeDescription(info, versions, written.signature(), json);
            writeWarnings(program, json);
        });
    }

    /** Typed constants are converted as they are put, so no call repeats what that warned of. */
    private static void writeWarnings(Program program, JsonGenerator json) {
        NoteReplies.write(Notes.NONE.withWarnings(program.body().origin().warnings()), json);
    }

    @DeleteMapping("/v1/programs/{name}")
    void delete(@PathVariable String name, HttpServletRequest request, HttpServletResponse response) {
        String tenant = Tenants.of(request);
        try (Claim claim = storage.keys().claim(tenant, RequestHeaders.idempotencyKey(request));
                RequestDecoder decoder = decoders.open(request)) {
            Fields fields = new Fields(decoder.fieldsWithoutData().rest());
            OptionalLong version = ProgramVersion.take(fields);
            fields.requireNoOthers();
            new ProgramWrites(storage, tenant, name, version, RequestHeaders.writeCondition(request), claim).delete();
        }
        response.setStatus(HttpServletResponse.SC_NO_CONTENT);
    }
}
