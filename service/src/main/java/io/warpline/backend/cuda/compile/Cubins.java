package io.warpline.backend.cuda.compile;

import io.warpline.backend.cuda.driver.Nvrtc;

/** Supplies the compiled code (cubin) for a kernel's source. Any thread may call it. */
public interface Cubins {
    byte[] of(KernelSource source, Nvrtc nvrtc);
}
