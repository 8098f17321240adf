package io.warpline.format;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the put of a program holds. */
public sealed interface ProgramBody {
    String JOB_PART = "job";
    String MODEL_PART = "model";

    /** A document of steps, perhaps with inputs beside it. */
    record Document(Payload payload) implements ProgramBody {}

    /** A model's files and options. One of them is {@link #MODEL_PART}. */
    record Model(List<File> files) implements ProgramBody {}

    /** An unparsed part. A plain field has no file name. */
    record File(String name, @Nullable String fileName, MemorySegment bytes, Decoder.Headers headers) {}
}
