package io.warpline.plan;

import io.warpline.format.json.JsonDocuments;
import io.warpline.op.OperandField;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.op.catalogue.launch.Size;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Serializes a parsed job or program in the public request format, so that {@link JobReader} can read it back. */
public final class JobWriter {
    /**
     * What {@link JobReader#readJob} takes. The same job always gives the same bytes.
     *
     * @param document JSON, with bare values in it
     * @param attached the typed tensors, as inputs beside it
     */
    public record Written(MemorySegment document, SequencedMap<String, HostTensor> attached) {}

    private final JobSpec job;
    private final @Nullable Program program;
    private final boolean fixesVersions;
    private final SequencedMap<String, HostTensor> attached = new LinkedHashMap<>();
    private final IdentityHashMap<HostTensor, String> inlineNames = new IdentityHashMap<>();
    private final Set<String> taken = new HashSet<>();
    private int nextName;

    private JobWriter(JobSpec job, @Nullable Program program, boolean fixesVersions) {
        this.job = job;
        this.program = program;
        this.fixesVersions = fixesVersions;
        taken.addAll(job.inputs().keySet());
        taken.addAll(job.outsideNames());
        Step.withBodies(job.steps()).forEach(step -> {
            taken.add(step.id());
            if (step instanceof Step.LoopStep loop) {
                taken.addAll(loop.carry().keySet());
            }
        });
        if (program != null) {
            taken.addAll(program.parameters().keySet());
        }
    }

    /** Writes a job, in which every call names the version of its program. */
    public static Written write(JobSpec job, HostAllocator memory) {
        return new JobWriter(job, null, true).write(memory);
    }

    /** Writes a job with only the versions that its client named, so that it is the same whenever it is sent. */
    public static Written writeAsSent(JobSpec job, HostAllocator memory) {
        return new JobWriter(job, null, false).write(memory);
    }

    /** Writes a program, in which every call names its version. Constants that are already stored are left out. */
    public static Written write(Program program, HostAllocator memory) {
        return new JobWriter(program.body(), program, true).write(memory);
    }

    private Written write(HostAllocator memory) {
        return new Written(JsonDocuments.write(this::writeJob, memory), attached);
    }

    private void writeJob(JsonGenerator json) {
        json.writeStartObject();
        if (program != null) {
            writeField("parameters", program.parameters(), json);
        }
        json.writeObjectPropertyStart("inputs");
        new TreeMap<>(job.inputs()).forEach((name, input) -> {
            if (input instanceof HostTensor tensor) {
                attached.put(name, tensor);
            } else {
                writeValue(input, json.writeName(name));
            }
        });
        json.writeEndObject();

        writeField("steps", job.steps(), json);
        writeField("outputs", program == null ? List.copyOf(job.outputs().values()) : job.outputs(), json);

        json.writeObjectPropertyStart("store");
        job.store().forEach((value, store) -> {
            json.writeObjectPropertyStart(value);
            writeField("name", store.name(), json);
            writeField("durable", store.durable(), json);
            writeField("ttl", store.ttl(), json);
            writeField("ifMatch", store.ifMatch(), json);
            writeField("ifNoneMatch", store.ifNoneMatch(), json);
            json.writeEndObject();
        });
        json.writeEndObject();

        writeField("device", job.options().device(), json);
        writeField("timeout", job.options().timeout(), json);
        writeField("defaultDtype", job.options().defaultDtype(), json);
        if (job.options().onInvalid() != OnInvalid.ERROR) { // so that keys from before this option still match
            writeField("onInvalid", job.options().onInvalid(), json);
        }
        JobSpec.Tracking tracking = job.tracking();
        writeField("name", tracking.name(), json);
        writeField("after", tracking.after().isEmpty() ? null : tracking.after(), json);
        writeField("webhook", tracking.webhook(), json);
        json.writeEndObject();
    }

    private void writeStep(Step step, JsonGenerator json) {
        json.writeStartObject();
        writeField("id", step.id(), json);
        switch (step) {
            case Step.OpStep op -> writeOp(op, json);
            case Step.LoopStep loop -> {
                writeField("op", Step.LoopStep.OP, json);
                writeField("carry", loop.carry(), json);
                writeField("steps", loop.steps(), json);
                writeField("next", loop.next(), json);
                writeField("until", loop.until(), json);
                writeField("maxIterations", loop.maxIterations(), json);
                writeField("allowUnconverged", loop.allowUnconverged(), json);
            }
            case Step.CallStep call -> {
                writeField("program", call.program().name(), json);
                writeField(
                        "version",
                        fixesVersions || call.namesVersion() ? call.program().version() : null,
                        json);
                writeField("inputs", call.arguments(), json);
            }
        }
        json.writeEndObject();
    }

    private void writeOp(Step.OpStep step, JsonGenerator json) {
        writeField("op", step.op().name(), json);
        Map<String, Object> options = new LinkedHashMap<>(step.arguments().options());
        if (LaunchOp.is(step.op())) {
            options.remove(LaunchOp.ROLES);
            LaunchOp.argumentsOf(step.arguments())
                    .ifPresent(it -> writeField(LaunchOp.ARGUMENTS.name(), it.toItems(), json));
        } else {
            for (OperandField field : step.op().operands()) {
                List<Operand> given = step.arguments().operands().get(field.name());
                writeField(field.name(), given == null || field.list() ? given : given.getFirst(), json);
            }
        }
        options.forEach((name, value) -> writeField(name, value, json));
        writeField("kernel", step.hints().kernel(), json);
        writeField("block", step.hints().block(), json);
    }

    private void writeField(String name, @Nullable Object value, JsonGenerator json) {
        if (value != null) {
            writeValue(value, json.writeName(name));
        }
    }

    private void writeValue(Object value, JsonGenerator json) {
        switch (value) {
            case Operand.Named(String name) -> json.writeString(name);
            case HostTensor tensor -> json.writeString(inlineNames.computeIfAbsent(tensor, this::attach));
            case BareValues bare -> JsonDocuments.writeBare(bare, json);
            case String text -> json.writeString(text);
            case Boolean flag -> json.writeBoolean(flag);
            case Integer whole -> json.writeNumber(whole);
            case Long whole -> json.writeNumber(whole);
            case long[] wholes -> json.writeArray(wholes, 0, wholes.length);
            case Duration time -> json.writeNumber(BigDecimal.valueOf(time.toNanos(), 9));
            case Enum<?> choice -> json.writeString(choice.name().toLowerCase(Locale.ROOT));
            case List<?> items -> {
                json.writeStartArray();
                items.forEach(item -> writeValue(item, json));
                json.writeEndArray();
            }
            case Map<?, ?> members -> {
                json.writeStartObject();
                members.forEach((name, member) -> writeField(name.toString(), member, json));
                json.writeEndObject();
            }
            case Step step -> writeStep(step, json);
            case TensorPattern pattern -> {
                json.writeStartObject();
                writeField("dtype", pattern.dtype(), json);
                writeField("shape", pattern.shape(), json);
                json.writeEndObject();
            }
            case TensorPattern.Fixed(long size) -> json.writeNumber(size);
            case TensorPattern.Free(String name) -> json.writeString(name);
            case Size.Fixed(long size) -> json.writeNumber(size);
            case Size.Free(String name) -> json.writeString(name);
            default -> throw new IllegalArgumentException("an option of " + value.getClass() + " has no JSON form");
        }
    }

    /** Makes an input of a tensor that a step holds, under a name that the job has no other use for. */
    private String attach(HostTensor tensor) {
        String name;
        do {
            name = "_" + nextName++;
        } while (!taken.add(name));
        attached.put(name, tensor);
        return name;
    }
}
