/** Imports ONNX models. A model is a program whose steps are written for the shapes of each call's arguments. */
@NullMarked
package io.warpline.onnx;

import org.jspecify.annotations.NullMarked;
