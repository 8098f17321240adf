package io.warpline.job.launch;

import io.warpline.primitive.user.KernelCompiler;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.function.Predicate;

/**
 * Who may launch their own kernels, and the compiler that they share.
 *
 * @param mayLaunch is asked of a tenant for each job, since keys can be added while the service runs
 */
public record LaunchPolicy(Predicate<String> mayLaunch, KernelCompiler compiler) {
    public void require(String tenant) {
        if (!mayLaunch.test(tenant)) {
            throw new Problem(
                    Code.FORBIDDEN,
                    "the tenant %s may not launch kernels; ask the operator to add it to warpline.kernels.tenants."
                            .formatted(Problem.quote(tenant)));
        }
    }
}
