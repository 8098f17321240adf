package io.warpline.web.tensors;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.NamedValues;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A request that carries one tensor: as its body, or as a member of an archive, a part or a field of a JSON object.
 *
 * @param options those of the query and of the body's fields
 */
record TensorBody(Value tensor, Fields options) {
    private static final int NAMES_SHOWN = 8;
    private static final String MEMBER = "member";

    /** Options with which other routes prevent a write. They are refused here, and never taken for tensors. */
    private static final Set<String> NEVER_TENSORS = Set.of("dryRun", "ifMatch", "ifNoneMatch");

    /** @param optionNames the parts and fields that are options, besides {@code member}; the rest are tensors */
    static TensorBody of(NamedValues query, Payload body, Set<String> optionNames) {
        NamedValues members = new NamedValues();
        Value lone = gather(body, optionNames, query, members);
        Fields options = new Fields(query.rest());
        Optional<String> member = options.take(MEMBER, OptionType.TEXT);
        if (lone != null && member.isPresent()) {
            throw Problem.invalid(MEMBER, "the body is one tensor, which has no members; drop member.");
        }
        return new TensorBody(lone == null ? pick(members.rest(), member) : lone, options);
    }

    /** Adds a body's options to the query's, and its named tensors to {@code members}. Gives its tensor if that has no name. */
    static @Nullable Value gather(Payload body, Set<String> optionNames, NamedValues query, NamedValues members) {
        Value lone = null;
        switch (body) {
            case Payload.Single(Value value)
            when value.isDocument() && !value.fields().containsKey("dtype") ->
                value.fields()
                        .forEach((name, field) -> (isOption(name, optionNames) ? query : members).add(name, field));
            case Payload.Single(Value value) -> lone = value;
            case Payload.Archive archive -> members.addAll(archive.members());
            case Payload.Form form -> {
                for (Payload.Part part : form.parts()) {
                    if (part.content() instanceof Payload.Archive archive) {
                        members.addAll(archive.members());
                    } else {
                        // Beside a file, text is an option: an unknown one is then refused, and not ignored.
                        boolean option = part.content() instanceof Payload.Text
                                && (hasFile(form) || isOption(part.name(), optionNames));
                        (option ? query : members).add(part);
                    }
                }
            }
            case Payload.Empty _, Payload.Text _ -> {}
        }
        return lone;
    }

    private static boolean isOption(String name, Set<String> optionNames) {
        return name.equals(MEMBER) || optionNames.contains(name) || NEVER_TENSORS.contains(name);
    }

    private static boolean hasFile(Payload.Form form) {
        return form.parts().stream()
                .anyMatch(
                        part -> part.content() instanceof Payload.Single || part.content() instanceof Payload.Archive);
    }

    private static Value pick(Map<String, Value> members, Optional<String> wanted) {
        if (members.isEmpty()) {
            throw new Problem(Code.INVALID_ARGUMENT, "the body holds no tensor; send one, such as a .npy file.");
        }
        if (wanted.isEmpty() && members.size() == 1) {
            return members.values().iterator().next();
        }
        return wanted.map(members::get).orElseThrow(() -> {
            String names = members.keySet().stream()
                    .limit(NAMES_SHOWN)
                    .map(Problem::quote)
                    .collect(Collectors.joining(", ", "", members.size() > NAMES_SHOWN ? " and more" : ""));
            return Problem.invalid(
                    MEMBER,
                    "the body holds %s%s; pick one of them with member=."
                            .formatted(
                                    names,
                                    wanted.map(name -> ", but no " + Problem.quote(name))
                                            .orElse("")));
        });
    }
}
