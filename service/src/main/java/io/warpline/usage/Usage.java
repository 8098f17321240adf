package io.warpline.usage;

/**
 * An amount of use.
 *
 * @param jobs the runs of jobs that reached a device, whether or not they succeeded
 * @param bytesIn of requests' bodies, as they were sent
 * @param bytesOut of replies' bodies
 */
public record Usage(long jobs, long deviceNanos, long bytesIn, long bytesOut) {
    static final Usage NONE = new Usage(0, 0, 0, 0);

    public Usage plus(Usage other) {
        return new Usage(
                jobs + other.jobs, deviceNanos + other.deviceNanos, bytesIn + other.bytesIn, bytesOut + other.bytesOut);
    }
}
