/** What an operator sees: the actuator's endpoints, health, the metrics for Prometheus, and jobs' spans. */
@NullMarked
package io.warpline.monitor;

import org.jspecify.annotations.NullMarked;
