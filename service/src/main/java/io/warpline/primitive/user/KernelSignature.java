package io.warpline.primitive.user;

import io.warpline.tensor.DType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's name and parameters, as the compiler reports them.
 *
 * @param name as C++ writes it, such as {@code tiled<32>}
 */
public record KernelSignature(String name, List<Parameter> parameters) {
    /**
     * One parameter.
     *
     * @param declared its type as C++ writes it, such as {@code const float4*}
     * @param type the type of its value, or of the elements that it points to. For a pointer to vectors, such as {@code float4*},
     *     that is the type of a component. It is null if no tensor has it, as for {@code void*}, a struct, or a vector by value.
     * @param isPointer whether it points to data. A pointer to pointers or to a function is not one, and has no type.
     */
    public record Parameter(String declared, @Nullable DType type, boolean isPointer, boolean pointsToConst) {}

    /** The declaration for a message, such as {@code add(const float*, float*, int)}. */
    @Override
    public String toString() {
        return name + "("
                + String.join(", ", parameters.stream().map(Parameter::declared).toList()) + ")";
    }
}
