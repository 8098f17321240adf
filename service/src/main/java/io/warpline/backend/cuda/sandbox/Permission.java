package io.warpline.backend.cuda.sandbox;

/** What a confined process may do only if it is given leave. Without it, the system call fails with an error. */
public enum Permission {
    /** Start processes, which are confined as it is and end with it. */
    FORK,
    /** Make Unix stream and packet sockets, and listen on them, as the CUDA driver does. */
    UNIX_SOCKETS,
    /**
     * Connect such sockets. Landlock keeps abstract ones within the sandbox from its ABI 6, and those with a path within the
     * writable folders from ABI 9. Before that, this reaches any Unix socket that the service's user can.
     */
    UNIX_CONNECT
}
