package io.warpline.monitor;

import io.warpline.executor.JobListener;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Bounds how many programs have figures of their own, since users choose their names. Further programs share one label.
 * A program that has long been idle gives its place to a new one.
 */
final class ProgramLabels {
    static final int MAX_PROGRAMS = 64;
    static final Duration MAX_IDLE = Duration.ofHours(1);

    /** The label of all the programs that have none of their own. */
    static final String OTHERS = "program";

    private static final class Place {
        private volatile long lastUsed;
    }

    private final Map<String, Place> places = new ConcurrentHashMap<>();
    private final LongSupplier nanoTime;
    private final Consumer<String> onDrop;

    /** @param onDrop removes the figures of a label that has lost its place */
    ProgramLabels(LongSupplier nanoTime, Consumer<String> onDrop) {
        this.nanoTime = nanoTime;
        this.onDrop = onDrop;
    }

    /** The label to record a job under. */
    String admit(String label) {
        if (!label.startsWith(JobListener.PROGRAM_PREFIX)) {
            return label;
        }
        long now = nanoTime.getAsLong();
        Place place = places.get(label);
        if (place == null) {
            return admitNew(label, now);
        }
        place.lastUsed = now;
        return label;
    }

    private synchronized String admitNew(String label, long now) {
        if (!places.containsKey(label) && places.size() == MAX_PROGRAMS && !dropOneIdle(now)) {
            return OTHERS;
        }
        places.computeIfAbsent(label, _ -> new Place()).lastUsed = now;
        return label;
    }

    private boolean dropOneIdle(long now) {
        for (Map.Entry<String, Place> place : places.entrySet()) {
            if (now - place.getValue().lastUsed > MAX_IDLE.toNanos()) {
                places.remove(place.getKey());
                onDrop.accept(place.getKey());
                return true;
            }
        }
        return false;
    }
}
