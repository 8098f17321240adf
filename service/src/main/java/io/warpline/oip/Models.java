package io.warpline.oip;

import io.warpline.job.Programs;
import io.warpline.memory.HostMemory;
import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.plan.JobReader;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Storage;
import io.warpline.store.program.ProgramInfo;
import io.warpline.store.program.ProgramStore;
import io.warpline.store.tensor.NameFilter;
import io.warpline.tensor.HostAllocator;
import io.warpline.web.http.Page;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds a tenant's models by name and version. They are the ops, and the tenant's saved programs. */
@Component
class Models {
    private final Programs programs;
    private final ProgramStore store;
    private final JobReader reader;
    private final HostMemory hostMemory;
    private volatile @Nullable List<Op> describable;

    Models(Programs programs, Storage storage, JobReader reader, HostMemory hostMemory) {
        this.programs = programs;
        this.store = storage.programs();
        this.reader = reader;
        this.hostMemory = hostMemory;
    }

    Model named(String tenant, String name, @Nullable String version, HostAllocator memory) {
        Optional<Op> op = op(tenant, name, version);
        if (op.isPresent()) {
            return new Model.OfOp(op.get());
        }
        return new Model.OfProgram(programs.finder(tenant, Map.of(), memory)
                .find(name, number(name, version))
                .orElseThrow(() -> notFound(tenant, name, version)));
    }

    void requireExists(String tenant, String name, @Nullable String version) {
        if (op(tenant, name, version).isEmpty()) {
            program(tenant, name, version);
        }
    }

    ModelSignature signature(String tenant, String name, @Nullable String version) {
        try (HostMemory.Scope memory = hostMemory.openScope(tenant)) {
            return op(tenant, name, version)
                    .map(op -> ModelSignature.of(op, reader, memory))
                    .orElseGet(() -> ModelSignature.of(
                            store.read(program(tenant, name, version), blob -> blob.signature(memory))));
        }
    }

    List<String> versions(String tenant, String name) {
        return programs.opNamed(tenant, name).isPresent()
                ? List.of(Model.OfOp.VERSION)
                : store.versions(tenant, name).stream().map(String::valueOf).toList();
    }

    /** Gives {@code each} the name and the newest version of every model. Programs are read a page at a time. */
    void forEach(String tenant, BiConsumer<String, String> each) {
        for (Op op : describableOps(tenant)) {
            programs.opNamed(tenant, op.name()).ifPresent(_ -> each.accept(op.name(), Model.OfOp.VERSION));
        }
        List<ProgramInfo> page = store.list(tenant, NameFilter.ALL, "", Page.MAX_SIZE);
        while (!page.isEmpty()) {
            page.forEach(info -> each.accept(info.name(), Long.toString(info.version())));
            page = store.list(tenant, NameFilter.ALL, page.getLast().name(), Page.MAX_SIZE);
        }
    }

    /** Leaves out the ops that are used with complex tensors, for which the protocol has no datatype. */
    private List<Op> describableOps(String tenant) {
        List<Op> ops = describable;
        if (ops == null) {
            ops = Catalogue.ops().stream()
                    .filter(op -> isDescribable(op, tenant))
                    .toList();
            describable = ops;
        }
        return ops;
    }

    private boolean isDescribable(Op op, String tenant) {
        try (HostMemory.Scope memory = hostMemory.openScope(tenant)) {
            var _ = ModelSignature.of(op, reader, memory);
            return true;
        } catch (Problem problem) {
            if (problem.code() != Code.INVALID_DTYPE) {
                throw problem;
            }
            return false;
        }
    }

    private Optional<Op> op(String tenant, String name, @Nullable String version) {
        // A launch has no fixed inputs or outputs. It becomes a model when it is saved in a program.
        Optional<Op> op = programs.opNamed(tenant, name).filter(it -> !LaunchOp.is(it));
        if (op.isPresent() && version != null && !version.equals(Model.OfOp.VERSION)) {
            throw new Problem(
                    Code.NOT_FOUND,
                    "%s has no version %s; use %s, or none."
                            .formatted(name, Problem.quote(version), Model.OfOp.VERSION));
        }
        return op;
    }

    private ProgramInfo program(String tenant, String name, @Nullable String version) {
        return store.find(tenant, name, number(name, version)).orElseThrow(() -> notFound(tenant, name, version));
    }

    private static OptionalLong number(String name, @Nullable String version) {
        if (version != null && !version.matches("\\d{1,18}")) {
            throw new Problem(
                    Code.NOT_FOUND,
                    "%s has no version %s; use a number, or none for the newest."
                            .formatted(Problem.quote(name), Problem.quote(version)));
        }
        return version == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(version));
    }

    private Problem notFound(String tenant, String name, @Nullable String version) {
        return store.find(tenant, name, OptionalLong.empty()).isPresent()
                ? store.notFound(tenant, name, number(name, version))
                : new Problem(
                        Code.NOT_FOUND,
                        "there is no op or program %s; POST /v2/repository/index lists the models."
                                .formatted(Problem.quote(name)));
    }
}
