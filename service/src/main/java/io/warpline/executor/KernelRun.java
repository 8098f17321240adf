package io.warpline.executor;

import io.warpline.backend.Kernel;
import io.warpline.primitive.user.KernelReport;
import java.util.List;
import java.util.Optional;

/**
 * A kernel that did the work of some steps.
 *
 * @param nanos its time on the device; 0 if it is only planned
 * @param report what a user's own kernel did
 */
public record KernelRun(
        String name,
        List<String> steps,
        Optional<Kernel.Geometry> geometry,
        long nanos,
        Optional<KernelReport> report) {
    public static KernelRun of(Kernel kernel, List<String> steps, long nanos) {
        Optional<KernelReport> report = kernel.report();
        // A lane's clock around a user's kernel would take in the copies of its arguments.
        long own = report.map(KernelReport::times)
                .map(KernelReport.Times::medianNanos)
                .orElse(nanos);
        return new KernelRun(kernel.name(), steps, kernel.geometry(), own, report);
    }
}
