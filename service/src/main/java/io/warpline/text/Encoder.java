package io.warpline.text;

import io.warpline.onnx.OnnxModel;
import io.warpline.op.Term;
import io.warpline.plan.Program;
import io.warpline.plan.TensorPattern;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An ONNX model that gives a vector for each token, known by the names that Hugging Face's exports use. */
final class Encoder {
    private static final String IDS = "input_ids";
    private static final String MASK = "attention_mask";
    private static final String TYPES = "token_type_ids";
    private static final List<String> USUAL_OUTPUTS = List.of("last_hidden_state", "token_embeddings");

    private static final Pattern POSITION_TABLE = Pattern.compile("position_embeddings|embed_positions|\\bwpe\\b");

    /** The limit of a model that has no table of positions to tell it by. */
    private static final int USUAL_LIMIT = 512;

    private static final int MAX_LIMIT = 32_768;

    private final OnnxModel model;
    private final Map<String, DType> inputs = new LinkedHashMap<>();

    Encoder(OnnxModel model) {
        this.model = model;
        model.parameters().forEach((name, pattern) -> {
            if (List.of(IDS, MASK, TYPES).contains(name)) {
                requireFreeMatrix(name, pattern);
                inputs.put(name, pattern.dtype());
            } else if (!model.isOptional(name)) {
                throw unfit("a tokenizer can't give its input " + Problem.quote(name));
            }
        });
        for (String name : List.of(IDS, MASK)) {
            if (!inputs.containsKey(name)) {
                throw unfit("it has no input " + name);
            }
        }
    }

    private static void requireFreeMatrix(String name, TensorPattern pattern) {
        if (pattern.shape().size() != 2
                || !pattern.shape().stream().allMatch(TensorPattern.Free.class::isInstance)
                || (name.equals(IDS) && pattern.dtype() != DType.INT64 && pattern.dtype() != DType.INT32)) {
            throw unfit("its input %s is %s".formatted(name, pattern));
        }
    }

    private static Problem unfit(String cause) {
        return Problem.invalid(
                "model",
                "the model can't embed text, since %s; export an encoder whose inputs are input_ids, attention_mask and perhaps token_type_ids, each [batch, sequence] with both extents free."
                        .formatted(cause));
    }

    /** The most tokens of a text: what the put asked for, or else the model's own limit. */
    int maxTokens(Optional<Long> asked) {
        OptionalLong positions = positions();
        long most = Math.min(positions.orElse(MAX_LIMIT), MAX_LIMIT);
        long tokens = asked.orElse(positions.isPresent() ? most : USUAL_LIMIT);
        if (tokens < 1 || tokens > most) {
            throw Problem.invalid("maxTokens", "maxTokens must be from 1 to %d for this model.".formatted(most));
        }
        return (int) tokens;
    }

    /** RoBERTa and its kin count positions from 2, so a table of 514 rows serves 512 tokens. */
    private OptionalLong positions() {
        return model.initializerShapes().entrySet().stream()
                .filter(named -> named.getValue().rank() == 2
                        && POSITION_TABLE.matcher(named.getKey()).find())
                .mapToLong(named -> named.getValue().extent(0))
                .map(rows -> rows > 64 && rows % 64 == 2 ? rows - 2 : rows)
                .min();
    }

    /** Runs the model, and gives float32 vectors of the shape [texts, tokens, width]. */
    Term vectors(Program.Model.Call call, Term tokens, Term isPadding) {
        Term zeros = tokens.filled(0);
        Map<String, Term> arguments = new LinkedHashMap<>();
        inputs.forEach((name, type) -> {
            Term value = switch (name) {
                case IDS -> Term.where(isPadding, zeros, tokens);
                case MASK -> Term.where(isPadding, zeros, tokens.filled(1));
                default -> zeros;
            };
            arguments.put(name, value.cast(type).copy());
        });
        Map<String, Term> outputs = model.lower(call, arguments);
        return Stream.concat(USUAL_OUTPUTS.stream(), model.declaredOutputs().keySet().stream())
                .map(outputs::get)
                .filter(Objects::nonNull)
                .filter(output -> hasVectorPerToken(output, tokens))
                .findFirst()
                .orElseThrow(Encoder::givesNoVectors)
                .cast(DType.FLOAT32);
    }

    private static boolean hasVectorPerToken(Term output, Term tokens) {
        return output.dtype().isFloat()
                && output.shape().rank() == 3
                && output.shape().axes(0, 2).equals(tokens.shape());
    }

    private static Problem givesNoVectors() {
        return Problem.invalid(
                "model",
                "the model can't embed text, since no output has a vector for each token; export it with last_hidden_state, or put a classifier without its tokenizer and send it ids.");
    }
}
