package io.warpline.plan;

import io.warpline.format.json.Json;
import io.warpline.format.value.Value;
import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.analysis.ProgramCheck;
import io.warpline.tensor.HostAllocator;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Programs in memory, and jobs that call them. Documents are written with single quotes. */
public final class Library implements ProgramFinder {
    public static final HostAllocator MEMORY = bytes -> Arena.ofAuto().allocate(bytes, 16);
    static final JobReader READER = new JobReader(1000);

    private final Map<String, List<Program>> versions = new HashMap<>();

    public static Map<String, Value> fields(String document) {
        return Json.read(document.replace('\'', '"'), MEMORY).fields();
    }

    public Program put(String name, String document) {
        Program read = READER.readProgram(name, fields(document), Map.of(), this);
        List<Program> saved = versions.computeIfAbsent(name, _ -> new ArrayList<>());
        saved.add(read.withVersion(saved.size() + 1));
        return saved.getLast();
    }

    public ProgramCheck.Result check(String document) {
        return ProgramCheck.check(put("checked", document), _ -> Optional.empty(), MEMORY, 8, TenantCompiler.NONE);
    }

    public JobSpec job(String document) {
        return READER.readJob(fields(document), Map.of(), this);
    }

    public static JobSpec call(Program program, String arguments) {
        return READER.readProgramCall(program, fields(arguments), null, MEMORY);
    }

    public static Graph plan(JobSpec job) {
        return Planner.plan(job, _ -> Optional.empty(), MEMORY, 8).graph();
    }

    @Override
    public Optional<Program> find(String name, OptionalLong version) {
        return versions.getOrDefault(name, List.of()).reversed().stream()
                .filter(it -> version.orElse(it.version()) == it.version())
                .findFirst();
    }
}
