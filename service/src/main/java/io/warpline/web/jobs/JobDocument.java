package io.warpline.web.jobs;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Problem;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The document of a job or a program as it was sent, with the inputs that came beside it as parts or archive members. */
public final class JobDocument {
    private static final String JOB_PART = "job";

    /** Beside a job's document, a part of plain text under one of these names is an option and not an input. */
    private static final List<String> OPTION_PARTS = List.of(
            "format",
            "encoding",
            "device",
            "timeout",
            "defaultDtype",
            "onInvalid",
            "dryRun",
            "name",
            "after",
            "webhook");

    private final NamedValues fields;
    private final Map<String, Value> inputs = new LinkedHashMap<>();
    private final Set<String> repeatedInputs = new LinkedHashSet<>();
    private final List<String> textInputs = new ArrayList<>();

    private JobDocument(NamedValues query) {
        this.fields = query;
    }

    public static JobDocument read(RequestDecoder decoder) {
        var _ = decoder.query(); // A fault in the query is found before the body is read.
        return of(decoder, decoder.body());
    }

    public static JobDocument of(RequestDecoder decoder, Payload body) {
        JobDocument document = new JobDocument(decoder.query());
        switch (body) {
            case Payload.Single(Value value) -> document.addFields(value);
            case Payload.Archive archive -> archive.members().forEach(document::addInput);
            case Payload.Form form -> document.addParts(form.parts());
            case Payload.Empty _, Payload.Text _ -> {}
        }
        return document;
    }

    /** The document's fields, and the options from the query and the parts. */
    public NamedValues fields() {
        return fields;
    }

    public Map<String, Value> inputs() {
        return inputs;
    }

    private void addParts(List<Payload.Part> parts) {
        NamedValues job = new NamedValues();
        for (Payload.Part part : parts) {
            if (part.name().equals(JOB_PART) && !(part.content() instanceof Payload.Archive)) {
                job.add(part);
                continue;
            }
            switch (part.content()) {
                case Payload.Text(Value value)
                when OPTION_PARTS.contains(part.name()) -> fields.add(part.name(), value);
                case Payload.Text(Value value) -> {
                    addInput(part.name(), value);
                    textInputs.add(part.name());
                }
                case Payload.Single(Value value)
                when OPTION_PARTS.contains(part.name()) && holdsText(value) -> fields.add(part.name(), value);
                case Payload.Single(Value value) -> addInput(part.name(), value);
                case Payload.Archive archive -> {
                    archive.members().forEach(this::addInput);
                    part.loneUnnamedMember().ifPresent(member -> addInput(part.name(), member));
                }
                case Payload.Empty _, Payload.Form _ -> {}
            }
        }
        addFields(job.take(JOB_PART).orElseThrow(() -> notADocument("the multipart body has no part named job")));
    }

    /** Whether a part is a JSON string or a list of them, such as {@code after=["ID"]}, which no input can be. */
    private static boolean holdsText(Value value) {
        try {
            return value.items().stream().anyMatch(Value::isText);
        } catch (Problem notAList) {
            return false;
        }
    }

    private void addFields(Value job) {
        if (!job.hasFields()) {
            throw notADocument("the job is not a JSON object");
        }
        fields.addAll(job.fields());
    }

    private void addInput(String name, Value value) {
        if (inputs.putIfAbsent(name, value) != null) {
            repeatedInputs.add(name);
        }
    }

    /**
     * Checks the inputs against the job that was read from this. Two archives often share a member that the job does not
     * use, so a repeated name is refused only if the job reads it. A part of plain text that no step reads was meant as
     * an option, such as a misspelt {@code dryRun}.
     */
    public void checkInputs(JobSpec job) {
        for (String name : repeatedInputs) {
            if (job.inputs().containsKey(name)) {
                throw Problem.invalid(
                        name,
                        "the input %s is given twice, and the job reads it; give it once."
                                .formatted(Problem.quote(name)));
            }
        }
        for (String part : textInputs) {
            if (!job.inputs().containsKey(part)) {
                throw Problem.invalid(
                        part,
                        "the part %s is no option, and no step reads it; drop it, or use one of %s."
                                .formatted(Problem.quote(part), String.join(", ", OPTION_PARTS)));
            }
        }
    }

    private static Problem notADocument(String fault) {
        return Problem.invalid(
                JOB_PART, fault + "; send {\"steps\": [...]} as the body, or as the part job beside the inputs.");
    }
}
