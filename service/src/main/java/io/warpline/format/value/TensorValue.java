package io.warpline.format.value;

import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A tensor whose elements have been read.
 *
 * @param overflow the problem with a listed number that the tensor's float type made infinite
 */
public record TensorValue(HostTensor tensor, @Nullable Problem overflow) implements Value {
    public TensorValue(HostTensor tensor) {
        this(tensor, null);
    }

    @Override
    public String description() {
        return "a tensor of " + tensor.type();
    }

    @Override
    public List<Value> items() {
        if (tensor.shape().rank() != 1 || overflow != null || tensor.dtype().isComplex()) {
            return List.of(this);
        }
        JsonArrayValue.requireItemCount(tensor.shape().size());
        return LongStream.range(0, tensor.shape().size())
                .<Value>mapToObj(i -> new NumberValue(Numeral.of(tensor.get(i))))
                .toList();
    }

    @Override
    public Operand operand() {
        return operand(problem -> {
            throw problem;
        });
    }

    @Override
    public Operand operand(Consumer<Problem> onOverflow) {
        if (overflow != null) {
            onOverflow.accept(overflow);
        }
        return tensor;
    }
}
