/** Reads an ONNX file into records, and leaves its weights where they lie. The field numbers are those of onnx.proto. */
@NullMarked
package io.warpline.onnx.file;

import org.jspecify.annotations.NullMarked;
