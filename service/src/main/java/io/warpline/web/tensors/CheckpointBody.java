package io.warpline.web.tensors;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Names;
import io.warpline.web.http.NamedValues;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request that carries many tensors: as the members of an archive, as parts, or as the fields of a JSON object.
 *
 * @param options those of the query and of the body's fields, but for the prefix
 */
record CheckpointBody(@Nullable String prefix, Map<String, Value> members, Fields options) {
    /** They are committed in one transaction, during which the tenant's other writes wait. */
    private static final int MAX_TENSORS = 4096;

    private static final String PREFIX = "prefix";
    private static final Set<String> OPTIONS = Set.of(PREFIX, "durable", "ttl", "defaultDtype");

    static CheckpointBody of(NamedValues query, Payload body) {
        NamedValues members = new NamedValues();
        if (TensorBody.gather(body, OPTIONS, query, members) != null
                || members.rest().isEmpty()) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    "the body holds no named tensors; send a safetensors or .npz file, or put one tensor with PUT"
                            + " /v1/tensors/{name}.");
        }
        if (members.rest().size() > MAX_TENSORS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body holds %d tensors, and the limit for one call is %d; split it."
                            .formatted(members.rest().size(), MAX_TENSORS));
        }
        Fields options = new Fields(query.rest());
        return new CheckpointBody(options.take(PREFIX, OptionType.TEXT).orElse(null), members.rest(), options);
    }

    /** Every member, by the name that it is to be stored under. */
    SequencedMap<String, HostTensor> tensors(Function<Value, HostTensor> typing) {
        if (prefix == null) {
            throw Problem.invalid(
                    PREFIX,
                    "prefix is missing; give what the tensors' names are to begin with, as in"
                            + " prefix=model., or prefix= for nothing.");
        }
        SequencedMap<String, HostTensor> tensors = new LinkedHashMap<>();
        members.forEach((member, value) -> {
            String name = Problem.blaming(member, () -> Names.require(storedName(member)));
            if (tensors.put(name, Problem.blaming(member, () -> typing.apply(value))) != null) {
                throw Problem.invalid(
                        member, "two members would be stored as %s; rename one.".formatted(Problem.quote(name)));
            }
        });
        return tensors;
    }

    /** The columns' names of the member that is to be stored under a name. */
    Function<String, List<String>> columnNames() {
        Map<String, List<String>> names = new HashMap<>();
        members.forEach((member, value) -> names.put(storedName(member), value.columnNames()));
        return name -> names.getOrDefault(name, List.of());
    }

    /** A name can't hold a slash, so that becomes a dot. */
    private String storedName(String member) {
        return prefix + member.replace('/', '.');
    }
}
