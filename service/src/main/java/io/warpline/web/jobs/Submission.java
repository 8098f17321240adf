package io.warpline.web.jobs;

import io.warpline.format.value.Value;
import io.warpline.job.Programs;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.ProgramVersion;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import java.util.List;
import java.util.OptionalLong;

/** A job parsed from a request's query, body and parts, with the format that the client wants for the reply. */
record Submission(JobSpec spec, ReplyFormat replyFormat) {
    /** Reads a call of one op. */
    static Submission ofCall(Op op, RequestDecoder decoder, JobReader reader) {
        if (LaunchOp.is(op)) {
            return ofLaunch(decoder, reader);
        }
        CallFields call = new CallFields(decoder, Value::isDocument);
        call.assignArchives(
                op.operands().stream().map(OperandField::name).toList(),
                op.operands().size() == 1 && op.operands().getFirst().list());
        ReplyFormat replyFormat = decoder.takeReplyFormat(call.fields());
        return new Submission(reader.readCall(op, call.fields().rest(), call.lone()), replyFormat);
    }

    /** A launch's inputs have the names that its caller chose, and one of them may be {@code data}. */
    private static Submission ofLaunch(RequestDecoder decoder, JobReader reader) {
        decoder.expectText(LaunchOp.SOURCE.name(), LaunchOp.MAX_SOURCE);
        CallFields call = new CallFields(
                decoder,
                body -> body.isDocument() || (body.hasFields() && body.fields().containsKey(LaunchOp.SOURCE.name())));
        call.addArchives();
        ReplyFormat replyFormat = decoder.takeReplyFormat(call.fields());
        return new Submission(reader.readCall(LaunchOp.OP, call.fields().rest(), call.lone()), replyFormat);
    }

    /** Reads a call of a saved program. */
    static Submission ofProgramCall(
            String tenant, String name, RequestDecoder decoder, JobReader reader, Programs programs) {
        // A parameter may be called data, so here only a dtype beside that marks the body as a typed tensor.
        CallFields call = new CallFields(
                decoder,
                body -> body.isDocument() || (body.hasFields() && !body.fields().containsKey("dtype")));
        NamedValues fields = call.fields();
        OptionalLong version = ProgramVersion.take(fields);
        ReplyFormat replyFormat = decoder.takeReplyFormat(fields);
        Program program = programs.require(tenant, name, version, fields.rest(), decoder.memory());
        call.nestArchive("inputs");
        call.assignArchives(List.copyOf(program.requiredParameters().keySet()), false);
        return new Submission(
                reader.readProgramCall(program, fields.rest(), call.lone(), decoder.memory()), replyFormat);
    }

    /** Reads a job of many steps. */
    static Submission ofJob(String tenant, RequestDecoder decoder, JobReader reader, Programs programs) {
        JobDocument document = JobDocument.read(decoder);
        NamedValues fields = document.fields();
        ReplyFormat replyFormat = decoder.takeReplyFormat(fields);
        JobSpec spec = reader.readJob(
                fields.rest(),
                document.inputs(),
                programs.finder(tenant, fields.rest(), decoder.memory()),
                decoder.memory());
        document.checkInputs(spec);
        return new Submission(spec, replyFormat);
    }
}
