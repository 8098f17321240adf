package io.warpline.executor;

import io.warpline.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Controls the job that does a batch's work, by the controls of its members. A member that is stopped leaves at the next
 * checkpoint, and the job goes on while any is left.
 */
final class BatchControl extends JobControl {
    private final List<Task> members;

    BatchControl(List<Task> members) {
        super(members.getFirst().tenant(), Duration.ZERO, () -> {}); // Only the members' deadlines count.
        this.members = members;
    }

    /** The last members do not leave before the lane has drained, since they hold the program and what it reads. */
    @Override
    public void checkpoint() {
        List<Runnable> endings = new ArrayList<>(0);
        for (Task member : members) {
            try {
                member.control.checkpoint();
            } catch (Problem stopped) {
                endings.add(() -> member.done.completeExceptionally(stopped));
                if (endings.size() == members.size()) {
                    throw stopped;
                }
            }
        }
        endings.forEach(Runnable::run);
    }

    @Override
    void start() {
        members.forEach(member -> member.control.start());
    }

    @Override
    void setLaneShare(double fraction) {
        members.forEach(member -> member.control.setLaneShare(fraction / members.size()));
    }

    @Override
    void reach(int steps) {
        members.forEach(member -> member.control.reach(steps));
    }

    @Override
    void reach(int steps, LoopProgress progress) {
        members.forEach(member -> member.control.reach(steps, progress));
    }
}
