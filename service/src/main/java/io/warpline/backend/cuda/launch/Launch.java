package io.warpline.backend.cuda.launch;

import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.primitive.Dim3;

/**
 * One call of a GPU function, as a value. {@link Grid#with} makes the usual kind, which is a row of blocks.
 *
 * @param cluster {@link Dim3#ONE} for none, and for a kernel whose source fixes its own
 */
public record Launch(KernelVariant variant, Dim3 grid, Dim3 block, Dim3 cluster, Struct arguments) {}
