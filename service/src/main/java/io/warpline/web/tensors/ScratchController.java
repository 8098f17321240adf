package io.warpline.web.tensors;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Storage;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.ScratchStore;
import io.warpline.web.http.Replies;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.RequestHeaders;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Renews and drops many of a tenant's scratch tensors in one call. Either call can be repeated, so it needs no key. */
@RestController
class ScratchController {
    private static final int MAX_NAMES = 4096;

    private final ScratchStore scratch;
    private final RequestDecoder.Factory decoders;

    ScratchController(Storage storage, RequestDecoder.Factory decoders) {
        this.scratch = storage.scratch();
        this.decoders = decoders;
    }

    @PostMapping("/v1/scratch/renew")
    void renew(HttpServletRequest request, HttpServletResponse response) throws IOException {
        serve(request, response, "renewed", fields -> {
            Optional<String> prefix = fields.take("prefix", OptionType.TEXT);
            Optional<Duration> ttl = fields.takeSeconds("ttl");
            fields.requireNoOthers();
            return scratch.renew(
                    Tenants.of(request),
                    prefix.orElseThrow(() -> Problem.invalid("prefix", "prefix is missing; add it.")),
                    ttl.orElseThrow(() -> Problem.invalid("ttl", "ttl is missing; add it, in seconds.")));
        });
    }

    @PostMapping("/v1/scratch/drop")
    void drop(HttpServletRequest request, HttpServletResponse response) throws IOException {
        serve(request, response, "dropped", fields -> {
            Optional<String> prefix = fields.take("prefix", OptionType.TEXT);
            Optional<Set<String>> names = fields.take("names").map(list -> Problem.blaming("names", () -> names(list)));
            fields.requireNoOthers();
            if (prefix.isPresent() == names.isPresent()) {
                throw Problem.invalid("names", "give either names or prefix, to say which tensors to drop.");
            }
            String tenant = Tenants.of(request);
            return names.isPresent() ? scratch.drop(tenant, names.get()) : scratch.dropAll(tenant, prefix.get());
        });
    }

    private static Set<String> names(Value list) {
        List<Value> items = list.items();
        if (items.size() > MAX_NAMES) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "this has %d names, and the limit for one call is %d; split it, or give a prefix."
                            .formatted(items.size(), MAX_NAMES));
        }
        Set<String> names = new HashSet<>();
        items.forEach(item -> names.add(item.text()));
        return names;
    }

    private void serve(
            HttpServletRequest request, HttpServletResponse response, String countName, ToIntFunction<Fields> action)
            throws IOException {
        if (!RequestHeaders.writeCondition(request).equals(Precondition.NONE)) {
            throw new Problem(Code.INVALID_ARGUMENT, "this route takes no condition, so nothing was changed; drop it.");
        }
        int count;
        try (RequestDecoder decoder = decoders.open(request)) {
            count = action.applyAsInt(new Fields(decoder.fieldsWithoutData().rest()));
        }
        Replies.json(response, json -> json.writeNumberProperty(countName, count));
    }
}
