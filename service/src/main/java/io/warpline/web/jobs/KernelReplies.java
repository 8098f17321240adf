package io.warpline.web.jobs;

import io.warpline.executor.KernelRun;
import io.warpline.job.PreparedJob;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelReport;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.primitive.user.LaunchOptions;
import java.math.BigDecimal;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** Writes the {@code kernels} of a job's reply, as the next value. */
final class KernelReplies {
    private KernelReplies() {}

    static void write(List<KernelRun> kernels, JsonGenerator json) {
        json.writeStartArray();
        for (KernelRun kernel : kernels) {
            open(kernel, json);
            kernel.geometry().ifPresent(it -> writeGeometry(it.grid(), it.block(), json));
            if (kernel.nanos() > 0) {
                writeMillis("ms", kernel.nanos(), json);
            }
            kernel.report().ifPresent(report -> writeReport(report, json));
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** Writes the kernels of a dry run. */
    static void writePlanned(PreparedJob job, JsonGenerator json) {
        json.writeStartArray();
        List<KernelRun> kernels = job.kernels();
        for (int index = 0; index < kernels.size(); index++) {
            KernelRun kernel = kernels.get(index);
            open(kernel, json);
            job.launchAt(index)
                    .ifPresentOrElse(
                            launch -> writeCompiled(launch.kernel(), launch.options(), json),
                            () -> kernel.geometry().ifPresent(it -> writeGeometry(it.grid(), it.block(), json)));
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void open(KernelRun kernel, JsonGenerator json) {
        json.writeStartObject();
        json.writeStringProperty("name", kernel.name());
        json.writeArrayPropertyStart("steps");
        kernel.steps().forEach(json::writeString);
        json.writeEndArray();
    }

    private static void writeGeometry(Dim3 grid, Dim3 block, JsonGenerator json) {
        json.writeName("grid").writeArray(new int[] {grid.x(), grid.y(), grid.z()}, 0, 3);
        json.writeName("block").writeArray(new int[] {block.x(), block.y(), block.z()}, 0, 3);
    }

    /** The time is not rounded, since a kernel may take only microseconds. */
    private static void writeMillis(String name, long nanos, JsonGenerator json) {
        json.writeNumberProperty(name, BigDecimal.valueOf(nanos, 6));
    }

    private static void writeReport(KernelReport report, JsonGenerator json) {
        KernelReport.Times times = report.times();
        if (times != null && times.launches() > 1) {
            writeMillis("minMs", times.minNanos(), json);
            writeMillis("maxMs", times.maxNanos(), json);
        }
        json.writeStringProperty("entry", report.entry());
        json.writeNumberProperty("registers", report.registers());
        json.writeNumberProperty("sharedBytes", report.sharedBytes());
        json.writeNumberProperty("spillBytes", report.spillBytes());
        if (report.occupancy() != null) {
            json.writeNumberProperty("occupancy", report.occupancy());
        }
        if (report.printed() != null) {
            json.writeStringProperty("printed", report.printed());
        }
        json.writeStringProperty("log", report.log());
    }

    private static void writeCompiled(CompiledKernel kernel, LaunchOptions options, JsonGenerator json) {
        writeGeometry(options.grid(), options.block(), json);
        int sharedBytes = Math.clamp((long) kernel.sharedBytes() + options.sharedBytes(), 0, Integer.MAX_VALUE);
        writeReport(
                new KernelReport(
                        kernel.signature().name(),
                        kernel.log(),
                        kernel.registers(),
                        sharedBytes,
                        kernel.spillBytes(),
                        null,
                        null,
                        null),
                json);
        json.writeStringProperty("architecture", kernel.architecture());
        json.writeArrayPropertyStart("parameters");
        for (KernelSignature.Parameter parameter : kernel.signature().parameters()) {
            json.writeStartObject();
            json.writeStringProperty("type", parameter.declared());
            if (parameter.type() != null) {
                json.writeStringProperty("dtype", parameter.type().toString());
            }
            json.writeBooleanProperty("pointer", parameter.isPointer());
            json.writeBooleanProperty("const", parameter.pointsToConst());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeStringProperty("ptx", kernel.ptx());
    }
}
