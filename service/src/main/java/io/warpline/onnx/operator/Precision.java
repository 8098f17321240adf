package io.warpline.onnx.operator;

import io.warpline.tensor.DType;

/** What the products and convolutions of a float32 model compute in. All else stays in the model's own types. */
public enum Precision {
    DEFAULT,
    TF32,
    FLOAT16,
    BFLOAT16;

    /** The type that a product takes a factor of this type in. */
    public DType factorType(DType given) {
        return switch (this) {
            case DEFAULT, TF32 -> given;
            case FLOAT16 -> given == DType.FLOAT32 ? DType.FLOAT16 : given;
            case BFLOAT16 -> given == DType.FLOAT32 ? DType.BFLOAT16 : given;
        };
    }
}
