/** The program that a worker process runs, and the messages that it exchanges with the service. It uses no library's classes. */
@NullMarked
package io.warpline.backend.cuda.worker.child;

import org.jspecify.annotations.NullMarked;
