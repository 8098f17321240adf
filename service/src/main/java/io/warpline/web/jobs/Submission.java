package io.warpline.web.jobs;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Problem;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.ReplyFormat;
import io.warpline.web.http.RequestDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A job parsed from a request's query, body and parts, with the format that the client wants for the reply. */
record Submission(JobSpec spec, ReplyFormat replyFormat) {
    private static final String JOB_PART = "job";
    /** Beside a job's document, a part of plain text under one of these names is an option and not an input. */
    private static final List<String> OPTION_PARTS =
            List.of("format", "encoding", "device", "timeout", "defaultDtype", "onInvalid", "dryRun");

    /** Reads a call of one op. */
    static Submission ofCall(Op op, RequestDecoder decoder, JobReader reader) {
        NamedValues fields = decoder.query();
        Value lone = null;
        switch (decoder.body()) {
            case Payload.Single(Value value) when value.isDocument() -> fields.addAll(value.fields());
            case Payload.Single(Value value) -> lone = value;
            case Payload.Archive archive -> fields.addMembers(archive.members());
            case Payload.Form form -> form.parts().forEach(part -> addToCall(op, part, fields));
            case Payload.Empty _, Payload.Text _ -> {}
        }
        List<Value> unnamed = fields.takeUnnamedMembers();
        if (!unnamed.isEmpty()) {
            boolean oneList =
                    op.operands().size() == 1 && op.operands().getFirst().list();
            List<String> operands =
                    op.operands().stream().map(OperandField::name).toList();
            fields.addByPosition(oneList ? List.of(Value.of(unnamed)) : unnamed, operands);
        }
        ReplyFormat replyFormat = decoder.takeReplyFormat(fields);
        return new Submission(reader.readCall(op, fields.rest(), lone), replyFormat);
    }

    private static void addToCall(Op op, Payload.Part part, NamedValues fields) {
        // As in a=@weights.safetensors: the part says which operand it is, where its one member does not.
        if (part.content() instanceof Payload.Archive(var members)
                && members.size() == 1
                && hasOperand(op, part.name())
                && !hasOperand(op, members.firstEntry().getKey())) {
            fields.addMembers(Map.of(part.name(), members.firstEntry().getValue()));
        } else {
            fields.add(part);
        }
    }

    private static boolean hasOperand(Op op, String name) {
        return op.operands().stream().anyMatch(operand -> operand.name().equals(name));
    }

    /** Reads a job of many steps. */
    static Submission ofJob(RequestDecoder decoder, JobReader reader) {
        NamedValues document = decoder.query();
        AttachedInputs inputs = new AttachedInputs();
        List<String> textInputs = new ArrayList<>();
        switch (decoder.body()) {
            case Payload.Single(Value value) -> document.addAll(documentFields(value));
            case Payload.Archive archive -> archive.members().forEach(inputs::add);
            case Payload.Form form -> {
                NamedValues job = new NamedValues();
                for (Payload.Part part : form.parts()) {
                    if (part.name().equals(JOB_PART) && !(part.content() instanceof Payload.Archive)) {
                        job.add(part);
                        continue;
                    }
                    switch (part.content()) {
                        case Payload.Text(Value value)
                        when OPTION_PARTS.contains(part.name()) -> document.add(part.name(), value);
                        case Payload.Text(Value value) -> {
                            inputs.add(part.name(), value);
                            textInputs.add(part.name());
                        }
                        case Payload.Single(Value value) -> inputs.add(part.name(), value);
                        case Payload.Archive archive -> {
                            archive.members().forEach(inputs::add);
                            part.loneUnnamedMember().ifPresent(member -> inputs.add(part.name(), member));
                        }
                        case Payload.Empty _, Payload.Form _ -> {}
                    }
                }
                document.addAll(documentFields(job.take(JOB_PART)
                        .orElseThrow(() -> notADocument("the multipart body has no part named job"))));
            }
            case Payload.Empty _, Payload.Text _ -> {}
        }
        ReplyFormat replyFormat = decoder.takeReplyFormat(document);
        JobSpec spec = reader.readJob(document.rest(), inputs.byName());
        inputs.requireUnambiguous(spec);
        textInputs.forEach(name -> requireRead(name, spec));
        return new Submission(spec, replyFormat);
    }

    /** A part of plain text that no step reads was meant as an option, such as a misspelt {@code dryRun}. */
    private static void requireRead(String part, JobSpec spec) {
        if (!spec.inputs().containsKey(part)) {
            throw Problem.invalid(
                    part,
                    "the part %s is no option, and no step reads it; drop it, or use one of %s."
                            .formatted(Problem.quote(part), String.join(", ", OPTION_PARTS)));
        }
    }

    private static Map<String, Value> documentFields(Value job) {
        if (!job.hasFields()) {
            throw notADocument("the job is not a JSON object");
        }
        return job.fields();
    }

    private static Problem notADocument(String fault) {
        return Problem.invalid(
                JOB_PART, fault + "; send {\"steps\": [...]} as the body, or as the part job beside the inputs.");
    }
}
