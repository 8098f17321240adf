package io.warpline.backend.cuda.driver;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Converts between plain addresses and JCuda's pointer objects, which show their address only to subclasses. */
final class Pointers {
    private static final CUdeviceptr DEVICE_ZERO = new CUdeviceptr();

    private Pointers() {}

    static CUdeviceptr device(long address) {
        return DEVICE_ZERO.withByteOffset(address);
    }

    static Pointer raw(long address) {
        return new Raw(address);
    }

    /** The value of a handle, or of a pointer that the driver has filled in. */
    static long addressOf(NativePointerObject handle) {
        return new Opened(handle).address();
    }

    private static final class Raw extends Pointer {
        Raw(long address) {
            super(address);
        }
    }

    private static final class Opened extends NativePointerObject {
        Opened(NativePointerObject handle) {
            super(handle);
        }

        long address() {
            return getNativePointer();
        }
    }
}
