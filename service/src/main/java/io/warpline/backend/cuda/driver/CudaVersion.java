package io.warpline.backend.cuda.driver;

/** The version of a library, or a compute capability. */
public record CudaVersion(int major, int minor) implements Comparable<CudaVersion> {
    @Override
    public int compareTo(CudaVersion other) {
        return major != other.major ? Integer.compare(major, other.major) : Integer.compare(minor, other.minor);
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
