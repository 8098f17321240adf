package io.warpline.backend.cuda.compile;

/**
 * One compiled form of a kernel: the function {@code name} in {@code kernels/family/name.cu}.
 *
 * @param threads the size of its blocks, which the source sees as {@code THREADS}
 * @param dynamicSharedBytes what each launch gets, which may be more than 48 KiB
 */
public record KernelVariant(String family, String name, VariantHeader header, int threads, int dynamicSharedBytes) {
    public KernelVariant(String family, String name, VariantHeader variant, int threads) {
        this(family, name, variant, threads, 0);
    }

    public String file() {
        return family + "/" + name + ".cu";
    }
}
