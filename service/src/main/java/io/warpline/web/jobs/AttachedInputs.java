package io.warpline.web.jobs;

import io.warpline.format.value.Value;
import io.warpline.plan.JobSpec;
import io.warpline.problem.Problem;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The inputs that are sent beside a job's JSON, as parts or archive members. Two archives often share a member that the
 * job does not use, so a repeated name is refused only if the job reads it.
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
                throw Problem.invalid(
                        name,
                        "the input %s is given twice, and the job reads it; give it once."
                                .formatted(Problem.quote(name)));
            }
        }
    }
}
