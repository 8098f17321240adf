/** The binary tensor formats: NumPy's .npy and .npz, safetensors, and raw elements. */
@NullMarked
package io.warpline.format.binary;

import org.jspecify.annotations.NullMarked;
