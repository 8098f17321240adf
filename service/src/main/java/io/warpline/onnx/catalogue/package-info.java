/** The ONNX operators that can be imported, by family. */
@NullMarked
package io.warpline.onnx.catalogue;

import org.jspecify.annotations.NullMarked;
