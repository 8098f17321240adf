package io.warpline.store.db;

import java.io.IOException;

/** As a {@link Runnable}, but it may fail as I/O does. */
@FunctionalInterface
public interface IoAction {
    void run() throws IOException;
}
