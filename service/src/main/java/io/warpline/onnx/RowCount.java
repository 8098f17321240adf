package io.warpline.onnx;

import io.warpline.onnx.file.Weight;
import io.warpline.plan.analysis.RowIndependence;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the number of rows through shape arithmetic, while a model is checked for batching. The check of the graph sees
 * only shapes, so the number may become an extent, but nothing else: a model that divides by it must run alone.
 */
final class RowCount {
    /** These move the elements of their first input about, or in Concat's case of all. */
    private static final Set<String> MOVES =
            Set.of("Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice", "Split", "Gather", "Concat");

    private static final Set<String> ELEMENTWISE =
            Set.of("Cast", "CastLike", "Add", "Sub", "Mul", "Div", "Abs", "Equal", "Less", "Where", "Max", "Min");

    private RowCount() {}

    static Problem escapes() {
        return new Problem(Code.INVALID_ARGUMENT, "it computes with the number of rows.");
    }

    static void requireExtents(HostTensor values, HostTensor fromRows, boolean asExtents) {
        for (long index = 0; index < values.shape().size(); index++) {
            if (fromRows.get(index).isOne()
                    && !(asExtents && countsRows(values.get(index).bits()))) {
                throw escapes();
            }
        }
    }

    private static boolean countsRows(long extent) {
        return extent > 0 && extent % RowIndependence.PROBE_ROWS == 0;
    }

    /**
     * Which elements of one output of a folded node follow from the number of rows; null if none does.
     *
     * @param refold folds the node again with other inputs, and gives that output
     */
    static @Nullable HostTensor follow(
            String operator,
            List<Optional<ModelValue>> inputs,
            HostTensor output,
            Function<List<Optional<ModelValue>>, HostTensor> refold) {
        List<HostTensor> masks = new ArrayList<>();
        inputs.forEach(input -> input.map(it -> it.fromRows).ifPresent(masks::add));
        HostTensor mask;
        if (operator.equals("Shape") || operator.equals("Size")) {
            mask = mask(output.shape(), index -> countsRows(output.get(index).bits()));
        } else if (masks.isEmpty()) {
            return null;
        } else if (MOVES.contains(operator)) {
            mask = refold.apply(withMasks(inputs, operator.equals("Concat") ? inputs.size() : 1));
        } else if (ELEMENTWISE.contains(operator)
                && masks.stream().allMatch(it -> it.shape().equals(output.shape()))) {
            mask = mask(
                    output.shape(),
                    index -> masks.stream().anyMatch(it -> it.get(index).isOne()));
        } else {
            mask = mask(output.shape(), _ -> true);
        }
        return LongStream.range(0, mask.shape().size())
                        .anyMatch(index -> mask.get(index).isOne())
                ? mask
                : null;
    }

    private static List<Optional<ModelValue>> withMasks(List<Optional<ModelValue>> inputs, int moved) {
        List<Optional<ModelValue>> replaced = new ArrayList<>(inputs);
        for (int index = 0; index < inputs.size(); index++) {
            ModelValue input = inputs.get(index).orElse(null);
            if (input != null && index < moved) {
                HostTensor mask =
                        Objects.requireNonNullElseGet(input.fromRows, () -> mask(input.type.shape(), _ -> false));
                replaced.set(index, Optional.of(ModelValue.known(mask, null, input::term)));
            } else if (input != null && input.fromRows != null) {
                throw escapes();
            }
        }
        return replaced;
    }

    private static HostTensor mask(Shape shape, LongPredicate isSet) {
        HostTensor mask = Weight.onHeap(new TensorType(DType.BOOL, shape));
        LongStream.range(0, shape.size()).filter(isSet).forEach(index -> DType.BOOL.store(mask.data(), index, 1));
        return mask;
    }
}
