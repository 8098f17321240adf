package io.warpline.backend.cuda.usercode;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Words the problems of a source that does not compile, or whose kernel is not clear. */
final class Advice {
    private static final String HEADERS =
            "stdio.h, stdint.h, stdlib.h, math.h, float.h, limits.h, assert.h and cuda_runtime.h";

    private Advice() {}

    static Problem compileFailed(String detail, String log) {
        return new Problem(Code.COMPILE_FAILED, detail, null, "source").withText("log", log);
    }

    static Problem of(CompilerLog log, SourceHints source, boolean hasToolkit) {
        String error = log.firstError().orElse("the compiler gave no reason");
        String quoted = "the source does not compile: " + (error.endsWith(".") ? error : error + ".");
        return compileFailed(quoted + remedy(error, source, hasToolkit), log.diagnostics());
    }

    private static String remedy(String error, SourceHints source, boolean hasToolkit) {
        List<String> hostCode = source.hostCode();
        if (!hostCode.isEmpty()) {
            return " It still has host code: " + String.join(", ", hostCode)
                    + ". Remove that, and keep only the __global__ and"
                    + " __device__ functions; Warpline allocates the arguments, copies them and launches the kernel.";
        }
        if (error.contains("JIT mode")) {
            return " Only device code is compiled, so mark that declaration __device__, or remove it.";
        }
        if (error.contains("open source file")) {
            return " A source can include " + HEADERS
                    + (hasToolkit
                            ? ", and the CUDA toolkit's headers, such as cuda_fp16.h and cuda/std/limits."
                            : "; the CUDA toolkit's headers are not installed on this server.")
                    + " Paste in any header of your own.";
        }
        return "";
    }

    /**
     * The problem with an entry that names no kernel, or that is left out where it is needed.
     *
     * @param error what the compiler said of the entry
     * @param templates the kernels that are templates with no instance
     */
    static Problem unclearEntry(
            @Nullable String entry, String error, List<String> kernels, Collection<String> templates) {
        List<String> all = new ArrayList<>(kernels);
        templates.forEach(template -> all.add(template + "<...>"));
        if (all.isEmpty()) {
            return Problem.invalid("source", "the source has no kernel; declare one as __global__ void name(...).");
        }
        String list = CompilerLog.shortened(String.join(", ", all));
        String detail = entry != null
                ? "entry " + Problem.quote(entry) + " does not name one kernel"
                        + (error.isEmpty() ? "" : " (" + error + ")") + "; the source has " + list + "."
                : all.size() > 1
                        ? "the source has several kernels, so set entry to one of them: " + list + "."
                        : "the kernel " + list + " is a template, so entry is needed.";
        if (!templates.isEmpty()) {
            String name = CompilerLog.shortened(templates.iterator().next());
            detail += " Name a template's instance with its arguments, as in " + name + "<32> or " + name + "<float>.";
        }
        if (kernels.stream().distinct().count() < kernels.size()) {
            detail += " Give overloaded kernels names of their own.";
        }
        return Problem.invalid("entry", detail);
    }
}
