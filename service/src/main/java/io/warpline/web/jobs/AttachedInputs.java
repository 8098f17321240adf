package io.warpline.web.jobs;

import io.warpline.format.value.Value;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The inputs that come beside a job's document. Two archives often share a member that the job has no use for, so a
 * name that comes twice is refused only if the job reads it.
 */
final class AttachedInputs {
    private final Map<String, Value> values = new LinkedHashMap<>();
    private final Set<String> repeated = new LinkedHashSet<>();

    void add(String name, Value value) {
        if (values.putIfAbsent(name, value) != null) {
            repeated.add(name);
        }
    }

    Map<String, Value> byName() {
        return values;
    }

    void requireUnambiguous(JobSpec job) {
        for (String name : repeated) {
            if (job.inputs().containsKey(name)) {
                throw new Problem(
                                Code.INVALID_ARGUMENT,
                                "the input %s is given twice, and the job reads it; give it once."
                                        .formatted(Problem.quote(name)))
                        .inField(name);
            }
        }
    }
}
