package io.warpline.problem;

import java.util.Locale;

/** The kinds of failure. Clients branch on {@link #wireName()}, so a name never changes. */
public enum Code {
    MALFORMED_BODY,
    MALFORMED_PARAMETER,
    BODY_TIMEOUT,
    /** The request has no valid key. */
    UNAUTHORIZED,
    FORBIDDEN,
    NOT_FOUND,
    METHOD_NOT_ALLOWED,
    NOT_ACCEPTABLE,
    UNSUPPORTED_FORMAT,
    CONFLICT,
    PRECONDITION_FAILED,
    /** Past a size limit, or more memory than can ever be given. */
    TOO_LARGE,
    /** A field is missing, unknown, repeated or out of range. */
    INVALID_ARGUMENT,
    SHAPE_MISMATCH,
    INVALID_DTYPE,
    /** The arguments are fine but the values are not, such as an index out of range. */
    INVALID_DATA,
    /** A loop ran its last round, and its condition was still false. */
    NOT_CONVERGED,
    UNKNOWN_NAME,
    UNKNOWN_OP,
    UNKNOWN_DEVICE,
    /** The kernel or block size that was asked for cannot serve the call. */
    KERNEL_REFUSED,
    /** A user's kernel does not compile. */
    COMPILE_FAILED,
    /** A user's kernel faulted, failed an assert, or wrote outside an argument. */
    KERNEL_FAILED,
    /** An idempotency key came again with a different request. */
    IDEMPOTENCY_KEY_REUSED,
    /** A job came again with its idempotency key, and its first answer was too large to be kept. */
    OUTPUTS_NOT_KEPT,
    QUEUE_FULL,
    MEMORY_FULL,
    DEVICE_LOST,
    /** A library that this call needs is not installed. */
    LIBRARY_MISSING,
    SHUTTING_DOWN,
    TIMEOUT,
    CANCELLED,
    /** A job in this one's {@code after} did not succeed. */
    DEPENDENCY_FAILED,
    STORAGE_FULL,
    /** The tenant keeps as much on the disk as it may. */
    QUOTA_FULL,
    /** A cluster's database or bucket does not serve. */
    STORAGE_UNAVAILABLE,
    /** A cluster's bucket refuses the service, and will until its rights or the settings are mended. */
    STORAGE_REFUSED,
    /** Stored data is missing, or fails its checksum. */
    DATA_DAMAGED,
    INTERNAL;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
