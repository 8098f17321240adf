package io.warpline.web;

import io.warpline.format.Payload;
import io.warpline.format.Value;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job as a client sent it: what to compute, and how it wants the answer. */
record Submission(JobSpec spec, ReplyWish wish) {
    private static final String JOB_PART = "job";
    /** Beside a job's document, a part of plain text under one of these names is an option and not an input. */
    private static final List<String> OPTION_PARTS =
            List.of("format", "encoding", "device", "timeout", "defaultDtype", "onInvalid", "dryRun");

    /** Reads a call of one op. */
    static Submission ofCall(Op op, Incoming incoming, JobReader reader) {
        NamedValues fields = incoming.query();
        Value lone = null;
        switch (incoming.body()) {
            case Payload.Single(Value value) when isDocument(value) -> fields.addAll(value.fields());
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
            nameByPosition(oneList ? List.of(Value.of(unnamed)) : unnamed, operands, fields);
        }
        ReplyWish wish = ReplyWish.take(fields, incoming.accept());
        return new Submission(reader.readCall(op, fields.rest(), lone), wish);
    }

    /** Adds values that came with no names, in order, as those of the operands that are not given otherwise. */
    static void nameByPosition(List<Value> unnamed, List<String> operands, NamedValues fields) {
        List<String> free = operands.stream()
                .filter(name -> !fields.rest().containsKey(name))
                .toList();
        if (unnamed.size() > free.size()) {
            throw new Problem(
                            Code.INVALID_ARGUMENT,
                            "no operand is left for the member arr_%d; drop it, or name each array, as in np.savez(f, x=x)."
                                    .formatted(free.size()))
                    .inField("arr_" + free.size());
        }
        for (int i = 0; i < unnamed.size(); i++) {
            fields.add(free.get(i), unnamed.get(i));
        }
    }

    /** Whether this is an object of fields, and not a typed tensor. */
    static boolean isDocument(Value value) {
        return value.hasFields()
                && !value.fields().containsKey("data")
                && !value.fields().containsKey("base64");
    }

    private static void addToCall(Op op, Payload.Part part, NamedValues fields) {
        // As in a=@weights.safetensors: the part says which operand it is, where its one member does not.
        if (part.content() instanceof Payload.Archive(var members)
                && members.size() == 1
                && hasOperand(op, part.name())
                && !hasOperand(op, members.firstEntry().getKey())) {
            fields.addMembers(Map.of(part.name(), members.firstEntry().getValue()));
        } else {
            add(part, fields);
        }
    }

    private static boolean hasOperand(Op op, String name) {
        return op.operands().stream().anyMatch(operand -> operand.name().equals(name));
    }

    /** Reads a job of many steps. */
    static Submission ofJob(Incoming incoming, JobReader reader) {
        NamedValues document = incoming.query();
        AttachedInputs inputs = new AttachedInputs();
        List<String> textInputs = new ArrayList<>();
        switch (incoming.body()) {
            case Payload.Single(Value value) -> document.addAll(documentFields(value));
            case Payload.Archive archive -> archive.members().forEach(inputs::add);
            case Payload.Form form -> {
                NamedValues job = new NamedValues();
                for (Payload.Part part : form.parts()) {
                    if (part.name().equals(JOB_PART) && !(part.content() instanceof Payload.Archive)) {
                        add(part, job);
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
                            loneUnnamedMember(part).ifPresent(member -> inputs.add(part.name(), member));
                        }
                        case Payload.Empty _, Payload.Form _ -> {}
                    }
                }
                document.addAll(documentFields(job.take(JOB_PART)
                        .orElseThrow(() -> notADocument("the multipart body has no part named job"))));
            }
            case Payload.Empty _, Payload.Text _ -> {}
        }
        ReplyWish wish = ReplyWish.take(document, incoming.accept());
        JobSpec spec = reader.readJob(document.rest(), inputs.byName());
        inputs.requireUnambiguous(spec);
        textInputs.forEach(name -> requireRead(name, spec));
        return new Submission(spec, wish);
    }

    /** The array in a part that {@code np.savez(f, x)} wrote. It has no name of its own, so the part's stands for it. */
    static Optional<Value> loneUnnamedMember(Payload.Part part) {
        return part.content() instanceof Payload.Archive(var members) && members.size() == 1
                ? Optional.ofNullable(members.get("arr_0"))
                : Optional.empty();
    }

    /** A part of plain text that no step reads was meant as an option, such as a misspelt {@code dryRun}. */
    private static void requireRead(String part, JobSpec spec) {
        if (!spec.inputs().containsKey(part)) {
            throw new Problem(
                            Code.INVALID_ARGUMENT,
                            "the part %s is no option, and no step reads it; drop it, or use one of %s."
                                    .formatted(Problem.quote(part), String.join(", ", OPTION_PARTS)))
                    .inField(part);
        }
    }

    private static Map<String, Value> documentFields(Value job) {
        if (!job.hasFields()) {
            throw notADocument("the job is not a JSON object");
        }
        return job.fields();
    }

    private static Problem notADocument(String fault) {
        return new Problem(
                        Code.INVALID_ARGUMENT,
                        fault + "; send {\"steps\": [...]} as the body, or as the part job beside the inputs.")
                .inField(JOB_PART);
    }

    static void add(Payload.Part part, NamedValues values) {
        switch (part.content()) {
            case Payload.Single(Value value) -> values.add(part.name(), value);
            case Payload.Text(Value value) -> values.add(part.name(), value);
            case Payload.Archive archive -> values.addMembers(archive.members());
            case Payload.Empty _, Payload.Form _ -> {}
        }
    }
}
