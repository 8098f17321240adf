package io.warpline.backend.cuda.driver;

import static io.warpline.backend.cuda.driver.Status.check;

import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.JCudaDriver;

/** A CUDA event, which marks a point in a stream and can be recorded any number of times. */
public final class Event implements AutoCloseable {
    private final CUevent handle = new CUevent();

    private Event(int flags) {
        check(JCudaDriver.cuEventCreate(handle, flags), "cuEventCreate");
    }

    public static Event timed() {
        return new Event(CUevent_flags.CU_EVENT_DEFAULT);
    }

    static Event untimed() {
        return new Event(CUevent_flags.CU_EVENT_DISABLE_TIMING);
    }

    public void moveToEndOf(GpuStream stream) {
        check(JCudaDriver.cuEventRecord(handle, stream.handle), "cuEventRecord");
    }

    /** Returns at once if it was never put in a stream. */
    public void await() {
        check(JCudaDriver.cuEventSynchronize(handle), "cuEventSynchronize");
    }

    long address() {
        return Pointers.addressOf(handle);
    }

    void holdBack(GpuStream stream) {
        check(JCudaDriver.cuStreamWaitEvent(stream.handle, handle, 0), "cuStreamWaitEvent");
    }

    public long nanosSince(Event earlier) {
        float[] millis = new float[1];
        check(JCudaDriver.cuEventElapsedTime(millis, earlier.handle, handle), "cuEventElapsedTime");
        return Math.round(millis[0] * 1e6);
    }

    @Override
    public void close() {
        Status.checkRelease(JCudaDriver.cuEventDestroy(handle), "cuEventDestroy");
    }
}
