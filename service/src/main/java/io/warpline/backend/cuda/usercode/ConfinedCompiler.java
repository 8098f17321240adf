package io.warpline.backend.cuda.usercode;

import io.warpline.backend.cuda.driver.Libraries;
import io.warpline.backend.cuda.sandbox.Sandbox;
import io.warpline.backend.cuda.usercode.Protocol.Outcome;
import io.warpline.backend.cuda.usercode.Protocol.Request;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.KernelCode;
import io.warpline.primitive.user.KernelCompiler;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compiles each tenant's kernels in a sandboxed process of its own, since a source can make NVRTC print any file that it can read,
 * or take any time and memory. Nothing is loaded or started until the first source comes.
 */
public final class ConfinedCompiler implements KernelCompiler, AutoCloseable {
    private static final long TENANT_CACHE_BYTES = 32 << 20;
    private static final long TOTAL_CACHE_BYTES = 128 << 20;

    private final Libraries libraries;
    private final CompilerPool pool;
    private final OutcomeCache cache = new OutcomeCache(TENANT_CACHE_BYTES, TOTAL_CACHE_BYTES);
    private @Nullable List<Toolchain> toolchains;

    /** Makes a compiler that looks for NVRTC in {@code libraryPath} first. */
    public ConfinedCompiler(List<Path> libraryPath, Sandbox sandbox, CompilerLimits limits) {
        this.libraries = new Libraries(libraryPath);
        this.pool = new CompilerPool(limits, () -> new CompilerProcess(sandbox, toolchains(), limits));
    }

    @Override
    public CompiledKernel compile(String tenant, KernelCode code, String architecture, Runnable checkpoint) {
        OutcomeCache.Key key = new OutcomeCache.Key(tenant, code, architecture);
        Outcome known = cache.get(key);
        return switch (known != null ? known : compileInTurn(key, checkpoint)) {
            case Protocol.Compiled(var kernel) -> kernel;
            case Protocol.Refused(var problem) -> throw problem;
        };
    }

    private Outcome compileInTurn(OutcomeCache.Key key, Runnable checkpoint) {
        Toolchain toolchain = Toolchain.choose(toolchains(), key.architecture());
        try (CompilerPool.Turn turn = pool.awaitTurn(key.tenant(), checkpoint)) {
            Outcome outcome = cache.get(key); // An earlier turn may have had the same source.
            if (outcome == null) {
                Request request = new Request(
                        key.code(), key.architecture(), toolchain.folder(), toolchain.major(), toolchain.headers());
                outcome = turn.process().compile(request, checkpoint);
                cache.put(key, outcome);
            }
            return outcome;
        }
    }

    private synchronized List<Toolchain> toolchains() {
        if (toolchains == null) {
            toolchains = Toolchain.installed(libraries);
        }
        return toolchains;
    }

    /** Ends every process. Those who wait for one are told that the service is stopping. */
    @Override
    public void close() {
        pool.close();
    }
}
