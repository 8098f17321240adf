/** What the importer of one ONNX operator is declared and written with. */
@NullMarked
package io.warpline.onnx.operator;

import org.jspecify.annotations.NullMarked;
