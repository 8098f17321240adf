package io.warpline.executor.run;

import io.warpline.backend.Lane;
import io.warpline.backend.Recording;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The marks that one job puts in its lane. They time its work, and keep the host only a little ahead of the device. Their
 * number does not grow with a loop's rounds.
 */
public final class Timeline implements AutoCloseable {
    /** Enough to keep the device busy, and few enough that a job which is stopped soon leaves it. */
    private static final int LAUNCHES_IN_FLIGHT = 4;

    /**
     * The device's times.
     *
     * @param upload from the job's first copy to its first kernel
     * @param kernels by each kernel's index in the plan; 0 for one that was not timed by itself
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Times(long upload, long compute, long[] kernels) {}

    /** A part of the job's work, and the marks around it. */
    private sealed interface Span {
        Lane.Mark start();

        Lane.Mark end();
    }

    private record OneKernel(Lane.Mark start, Lane.Mark end, int index) implements Span {}

    private record TimedReplay(Lane.Mark start, Lane.Mark end, Recording recording, int first, int count)
            implements Span {}

    private record Untimed(Lane.Mark start, Lane.Mark end) implements Span {}

    private final Lane lane;
    private final List<Lane.Mark> marks = new ArrayList<>();
    private final List<Span> spans = new ArrayList<>();
    private final Deque<Lane.Mark> inFlight = new ArrayDeque<>();
    private Lane.@Nullable Mark beforeUpload;
    /** Whether something was launched after the last mark in {@link #inFlight}. */
    private boolean unmarked;

    private long lentNanos;

    public Timeline(Lane lane) {
        this.lane = lane;
    }

    public void beforeUpload() {
        beforeUpload = mark();
    }

    /** Waits, if need be, until the device has nearly caught up. */
    void beforeLaunch() {
        if (unmarked) {
            inFlight.add(lane.mark());
        }
        unmarked = true;
        if (inFlight.size() >= LAUNCHES_IN_FLIGHT) {
            try (Lane.Mark oldest = inFlight.remove()) {
                oldest.await();
            }
        }
    }

    /** Notes that the device has finished all that was launched. */
    void caughtUp() {
        unmarked = false;
        inFlight.forEach(Lane.Mark::close);
        inFlight.clear();
    }

    void timeKernel(int index, Runnable launch) {
        Lane.Mark start = mark();
        launch.run();
        spans.add(new OneKernel(start, mark(), index));
    }

    /** Replays a recording that times the kernels from {@code first} up to {@code end}. */
    void timeReplay(Recording recording, int first, int end) {
        Lane.Mark start = mark();
        recording.replay();
        spans.add(new TimedReplay(start, mark(), recording, first, end - first));
    }

    /** Times work as a whole. It must time none of its parts. */
    void timeTogether(Runnable work) {
        Lane.Mark start = mark();
        work.run();
        spans.add(new Untimed(start, mark()));
    }

    /** Leaves out of the job's time a wait within {@link #timeTogether}, during which other jobs had the lane. */
    public void exclude(long nanos) {
        lentNanos += nanos;
    }

    /** The mark after the job's last kernel. */
    public Lane.Mark computed() {
        if (spans.isEmpty()) {
            Lane.Mark now = mark();
            spans.add(new Untimed(now, now));
        }
        return spans.getLast().end();
    }

    /** The lane must have passed {@link #computed}. */
    public Times times(int kernelCount) {
        long[] kernels = new long[kernelCount];
        long compute = -lentNanos;
        for (Span span : spans) {
            switch (span) {
                case OneKernel one -> {
                    kernels[one.index] = one.end.nanosSince(one.start);
                    compute += kernels[one.index];
                }
                case TimedReplay replay -> {
                    for (int i = 0; i < replay.count; i++) {
                        kernels[replay.first + i] = replay.recording.nanosOf(i);
                        compute += kernels[replay.first + i];
                    }
                }
                case Untimed whole -> compute += whole.end.nanosSince(whole.start);
            }
        }
        long upload = beforeUpload == null ? 0 : spans.getFirst().start().nanosSince(beforeUpload);
        return new Times(upload, Math.max(compute, 0), kernels);
    }

    private Lane.Mark mark() {
        marks.add(lane.mark());
        return marks.getLast();
    }

    @Override
    public void close() {
        caughtUp();
        marks.forEach(Lane.Mark::close);
    }
}
