package io.warpline.store.tensor;

import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The description of a stored version that a write replies with, as it is saved. Times are epoch milliseconds. */
public record Receipt(
        String name,
        String dtype,
        List<Long> shape,
        long version,
        boolean durable,
        long updatedAt,
        @Nullable Long expiresAt,
        @Nullable List<String> columns) {

    public static Receipt of(TensorInfo info) {
        return of(info, List.of());
    }

    public static Receipt of(TensorInfo info, List<String> columnNames) {
        return new Receipt(
                info.key().name(),
                info.type().dtype().toString(),
                info.type().shape().toList(),
                info.version(),
                info.durable(),
                info.updatedAt().toEpochMilli(),
                info.expiresAt() == null ? null : info.expiresAt().toEpochMilli(),
                columnNames.isEmpty() ? null : columnNames);
    }

    public TensorType type() {
        return new TensorType(DType.named(dtype), Shape.of(shape));
    }
}
