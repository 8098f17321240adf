package io.warpline.backend.cuda.usercode;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.driver.Nvrtc.Attempt;
import io.warpline.backend.cuda.usercode.Protocol.Request;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelSignature;
import io.warpline.primitive.user.KernelSignature.Parameter;
import io.warpline.problem.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compiles one source, and finds the kernel that is meant and its signature. It runs only in a compiler's process. */
final class Compilation {
    private static final String FILE = "kernel.cu";
    private static final String DEFINES = "defines";
    private static final String REPORT_RESOURCES = "--ptxas-options=-v";
    private static final Pattern PTX_ENTRY =
            Pattern.compile("^(?:\\.visible |\\.weak )?\\.entry ([\\w$]+)\\(", Pattern.MULTILINE);

    /** From this version NVRTC has a cache, and a hit there has no report from ptxas. */
    private static final CudaVersion FIRST_WITH_CACHE = new CudaVersion(12, 9);

    private static final int NVRTC_ERROR_OUT_OF_MEMORY = 1;

    private final Nvrtc nvrtc;
    private final Demangler demangler;
    private final SortedMap<String, String> headers;
    private final Request request;
    private final String source;

    Compilation(Nvrtc nvrtc, Demangler demangler, SortedMap<String, String> headers, Request request) {
        this.nvrtc = nvrtc;
        this.demangler = demangler;
        this.headers = new TreeMap<>(headers);
        this.headers.put(DEFINES, definitions(request.code().defines()));
        this.request = request;
        String text = request.code().source();
        this.source = (text.startsWith("\uFEFF") ? text.substring(1) : text).replace("\r\n", "\n");
    }

    /** Given as options, a macro such as {@code T} would change NVRTC's built-in headers too. A value may end with a backslash. */
    private static String definitions(Map<String, String> defines) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, String> define : defines.entrySet()) {
            text.append("#define ")
                    .append(define.getKey())
                    .append(' ')
                    .append(define.getValue())
                    .append("\n\n");
        }
        return text.toString();
    }

    static Problem tooLarge() {
        return Advice.compileFailed(
                "the compiler's output is over the limit of " + Problem.bytes(Protocol.MAX_OUTPUT_BYTES)
                        + "; unroll less, and pass large tables as arguments.",
                "");
    }

    /** Gives the kernel, or throws the problem with it. */
    CompiledKernel run() {
        String entry = request.code().entry();
        checkText(entry);
        String entryError = "";
        if (entry != null) {
            Attempt named = compile(entry);
            if (definesNamed(named)) {
                return named(named);
            }
            CompilerLog log = new CompilerLog(named.output().log());
            if (named.status() != 0 && !log.blamesEntry()) {
                throw failure(named);
            }
            entryError = log.firstError().orElse("");
        }
        Attempt whole = compile(null);
        if (whole.status() != 0) {
            throw failure(whole);
        }
        return found(whole, choose(whole, entry, entryError));
    }

    /** NVRTC takes C strings, and puts an entry and a macro into lines of its own. */
    private void checkText(@Nullable String entry) {
        if (source.indexOf('\0') >= 0) {
            throw Problem.invalid("source", "the source has a NUL character; save it as UTF-8 text.");
        }
        if (entry != null && !Problem.printable(entry).equals(entry)) {
            throw Problem.invalid("entry", "entry must be a kernel's name, on one line.");
        }
        for (Map.Entry<String, String> define : request.code().defines().entrySet()) {
            String value = define.getValue().replace('\t', ' ');
            if (!Problem.printable(value).equals(value)) {
                throw Problem.invalid(
                        "defines", "the value of " + Problem.quote(define.getKey()) + " must be on one line.");
            }
        }
    }

    /** With an entry, this also asks for an instance of the prelude's template, whose name holds the kernel's type. */
    private Attempt compile(@Nullable String entry) {
        List<String> expressions =
                entry == null ? List.of() : List.of(entry, "__warpline_signature<decltype(+(" + entry + "))>");
        List<String> options = options();
        Attempt attempt = nvrtc.attempt(FILE, source, headers, options, expressions);
        if (attempt.status() != 0 && attempt.output().log().contains("ptxas info")) {
            // While ptxas reports resources, its errors are missing from the log.
            options.remove(REPORT_RESOURCES);
            Attempt quiet = nvrtc.attempt(FILE, source, headers, options, expressions);
            return quiet.status() != 0 ? quiet : attempt;
        }
        return attempt;
    }

    private List<String> options() {
        List<String> options = new ArrayList<>(List.of(
                "--gpu-architecture=" + Toolchain.real(request.architecture()),
                "--std=c++17",
                "--generate-line-info",
                "--pre-include=" + StandardHeaders.PRELUDE,
                "--pre-include=" + DEFINES,
                REPORT_RESOURCES));
        if (nvrtc.version().compareTo(FIRST_WITH_CACHE) >= 0) {
            options.add("--no-cache");
        }
        for (Path folder : request.headers()) {
            options.add("--include-path=" + folder);
        }
        return options;
    }

    private Problem failure(Attempt attempt) {
        return attempt.status() == NVRTC_ERROR_OUT_OF_MEMORY
                ? Advice.compileFailed("the compiler ran out of memory; make the source simpler.", "")
                : Advice.of(
                        new CompilerLog(attempt.output().log()),
                        new SourceHints(source),
                        !request.headers().isEmpty());
    }

    /** An expression may also name a variable, or a kernel that is only declared. */
    private static boolean definesNamed(Attempt attempt) {
        return attempt.status() == 0
                && kernels(attempt).contains(attempt.symbols().getFirst());
    }

    private static List<String> kernels(Attempt attempt) {
        List<String> symbols = new ArrayList<>();
        Matcher entry = PTX_ENTRY.matcher(attempt.output().ptx());
        while (entry.find()) {
            symbols.add(entry.group(1));
        }
        return symbols;
    }

    private String nameOf(String symbol) {
        return Declarations.name(demangler.demangle(symbol));
    }

    /** Picks the source's only kernel, or the only one with the entry's name, which a device function may share. */
    private String choose(Attempt whole, @Nullable String entry, String entryError) {
        List<String> names = new ArrayList<>();
        List<String> candidates = new ArrayList<>();
        Set<String> templates = source.contains("template") ? new SourceHints(source).templates() : Set.of();
        List<String> uninstantiated = new ArrayList<>(templates);
        for (String symbol : kernels(whole)) {
            String name = nameOf(symbol);
            if (!name.startsWith("cub::")) { // Including CUB brings an empty kernel of its own.
                names.add(name);
                uninstantiated.removeIf(template -> ("::" + name).contains("::" + template + "<"));
                if (entry == null || entry.equals(name)) {
                    candidates.add(symbol);
                }
            }
        }
        if (candidates.size() != 1 || (entry == null && !uninstantiated.isEmpty())) {
            throw Advice.unclearEntry(entry, entryError, names.stream().sorted().toList(), uninstantiated);
        }
        return candidates.getFirst();
    }

    /**
     * Finishes a kernel that the compiler was not asked for by name. An ordinary symbol holds the parameters' types, but that of an
     * {@code extern "C"} kernel has none, and a template's may have aliases, so those are compiled again. So is a static kernel,
     * which the compiler has just called unused.
     */
    private CompiledKernel found(Attempt whole, String symbol) {
        String declaration = demangler.demangle(symbol);
        String name = Declarations.name(declaration);
        if (declaration.equals(symbol)
                || name.contains("<")
                || whole.output().log().contains("never referenced")) {
            Attempt named = compile(name);
            if (definesNamed(named)) {
                return named(named);
            }
        }
        return finish(whole, symbol, declaration);
    }

    private CompiledKernel named(Attempt attempt) {
        // This is "void __warpline_signature<void (*)(float*, int)>()".
        String probe = demangler.demangle(attempt.symbols().getLast());
        return finish(
                attempt,
                attempt.symbols().getFirst(),
                probe.substring(0, probe.lastIndexOf(')', probe.length() - 2) + 1));
    }

    /** Takes the parameters from the end of {@code declaration}. */
    private CompiledKernel finish(Attempt attempt, String symbol, String declaration) {
        Nvrtc.Output output = attempt.output();
        byte[] ptx = (output.ptx() + "\0").getBytes(UTF_8);
        if (Math.max(ptx.length, output.cubin().length) > Protocol.MAX_OUTPUT_BYTES) {
            throw tooLarge();
        }
        CompilerLog log = new CompilerLog(output.log());
        CompilerLog.Resources resources = log.resources(symbol);
        return new CompiledKernel(
                signature(symbol, declaration),
                request.architecture(),
                symbol,
                Toolchain.isVirtual(request.architecture()) ? ptx : output.cubin(),
                output.ptx(),
                log.diagnostics(),
                resources.registers(),
                resources.sharedBytes(),
                resources.localBytes());
    }

    private KernelSignature signature(String symbol, String declaration) {
        if (declaration.endsWith(")")) {
            String name = nameOf(symbol);
            List<Parameter> parameters = Declarations.parameters(declaration);
            boolean fits = parameters.size() <= Protocol.MAX_PARAMETERS && fits(name) && fits(symbol);
            for (Parameter parameter : parameters) {
                fits &= fits(parameter.declared());
            }
            if (fits) {
                return new KernelSignature(name, parameters);
            }
        }
        throw Problem.invalid(
                "source",
                "the kernel's signature cannot be read; give it a short name of its own, and fewer or simpler parameters.");
    }

    private static boolean fits(String name) {
        return name.getBytes(UTF_8).length <= Protocol.MAX_NAME_BYTES;
    }
}
