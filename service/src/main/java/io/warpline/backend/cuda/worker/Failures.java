package io.warpline.backend.cuda.worker;

import static io.warpline.backend.cuda.worker.GpuLimits.refusal;
import static jcuda.driver.CUresult.CUDA_ERROR_ASSERT;
import static jcuda.driver.CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE;
import static jcuda.driver.CUresult.CUDA_ERROR_HARDWARE_STACK_ERROR;
import static jcuda.driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CLUSTER_SIZE;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
import static jcuda.driver.CUresult.CUDA_ERROR_LAUNCH_TIMEOUT;
import static jcuda.driver.CUresult.CUDA_ERROR_MISALIGNED_ADDRESS;
import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;

import io.warpline.backend.cuda.worker.child.Reply;
import io.warpline.primitive.user.CompiledKernel;
import io.warpline.primitive.user.LaunchOptions;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words what went wrong in a worker for the kernel's author. A worker's own text is cut short and kept to one line. */
final class Failures {
    private static final int LINE_LENGTH = 1000;
    private static final String FIND_THE_LINE = "run it with check=memcheck to find the line.";

    /** The driver writes this for each thread whose assert fails. */
    private static final Pattern ASSERT =
            Pattern.compile("^([^:]+):(\\d+): .*block: \\[([\\d,]+)], thread: \\[([\\d,]+)] Assertion `(.*)` failed");

    private Failures() {}

    static Problem refused(Reply.Refused refused, CompiledKernel kernel, LaunchOptions options) {
        int allowed = refused.allowed();
        return switch (refused.limit()) {
            case THREADS_PER_BLOCK ->
                refusal(
                        "block",
                        "a block of this kernel can have %d threads, given its %d registers a thread and any __launch_bounds__, and not %d; use a smaller block."
                                .formatted(
                                        allowed,
                                        kernel.registers(),
                                        options.block().count()));
            case LOCAL_BYTES ->
                refusal(
                        "source",
                        "the kernel needs more than the %d bytes of local memory a thread that were set aside for it; use smaller local arrays."
                                .formatted(allowed));
            case BLOCKS_PER_CLUSTER ->
                refusal(
                        "cluster",
                        "a cluster of this kernel can have %d blocks on this GPU; use a smaller cluster."
                                .formatted(allowed));
            case FIXED_CLUSTER ->
                refusal(
                        "cluster",
                        "the kernel's __cluster_dims__ fix a cluster of %d blocks; leave cluster out, and make each extent of grid a multiple of that cluster's."
                                .formatted(allowed));
        };
    }

    static Problem ofLaunch(Reply.Failed failed) {
        return switch (failed.status()) {
            case CUDA_ERROR_OUT_OF_MEMORY -> memoryFull(failed);
            case CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, CUDA_ERROR_INVALID_CLUSTER_SIZE ->
                new Problem(
                        Code.KERNEL_REFUSED,
                        "the driver refused the launch: %s; check block, cluster and sharedBytes."
                                .formatted(describe(failed)));
            case CUDA_ERROR_ASSERT ->
                failedAssert(failed.errorOutput()).orElseGet(() -> fault(failed, "an assert failed."));
            case CUDA_ERROR_ILLEGAL_ADDRESS -> fault(failed, "it used an address outside its memory; " + FIND_THE_LINE);
            case CUDA_ERROR_MISALIGNED_ADDRESS ->
                fault(failed, "it used an address that is no multiple of the size of the access; " + FIND_THE_LINE);
            case CUDA_ERROR_HARDWARE_STACK_ERROR -> fault(failed, "a thread's stack overflowed; recurse less deeply.");
            case CUDA_ERROR_LAUNCH_TIMEOUT ->
                fault(failed, "this GPU drives a display, which limits a kernel's time; launch less work at once.");
            default -> fault(failed, FIND_THE_LINE);
        };
    }

    private static Problem fault(Reply.Failed failed, String advice) {
        return new Problem(Code.KERNEL_FAILED, "the kernel ended with %s: %s".formatted(error(failed), advice));
    }

    private static Optional<Problem> failedAssert(String errorOutput) {
        return errorOutput
                .lines()
                .filter(line -> line.contains("Assertion `"))
                .findFirst()
                .map(line -> ASSERT.matcher(oneLine(line)))
                .filter(Matcher::find)
                .map(found -> new Problem(
                        Code.KERNEL_FAILED,
                        "assert(%s) failed at %s:%s, in thread (%s) of block (%s)."
                                .formatted(
                                        found.group(5),
                                        found.group(1),
                                        found.group(2),
                                        found.group(4),
                                        found.group(3))));
    }

    static Problem overrun(GuardedLayout.Overrun overrun) {
        String side = overrun.isPastEnd() ? "past the end" : "before the start";
        String where = overrun.distance() == 0 ? "just" : overrun.distance() + " bytes";
        return new Problem(
                        Code.KERNEL_FAILED,
                        "the kernel wrote %s %s of the argument %s, which has %s; check its indices, or %s"
                                .formatted(
                                        where,
                                        side,
                                        Problem.quote(overrun.buffer().name()),
                                        Problem.bytes(overrun.buffer().bytes()),
                                        FIND_THE_LINE))
                .inField("arguments");
    }

    /** For a request other than a launch, which was not simply done. */
    static Problem ofSetUp(Reply reply) {
        if (!(reply instanceof Reply.Failed failed)) {
            return outOfTurn();
        }
        return switch (failed.status()) {
            case CUDA_ERROR_OUT_OF_MEMORY -> memoryFull(failed);
            case CUDA_ERROR_DEVICE_UNAVAILABLE ->
                new Problem(
                        Code.KERNEL_REFUSED,
                        "the GPU gives the kernel's process no context, as happens in EXCLUSIVE_PROCESS mode: %s; set it with nvidia-smi -c DEFAULT."
                                .formatted(describe(failed)));
            default ->
                new Problem(
                        Code.KERNEL_REFUSED,
                        "the kernel's process could not prepare the launch: %s.".formatted(describe(failed)));
        };
    }

    static Problem outOfTurn() {
        return new Problem(
                Code.KERNEL_FAILED, "the kernel's process gave an answer that makes no sense, and was ended.");
    }

    static Problem vanished(int exitStatus, String errorOutput) {
        Problem problem = new Problem(
                Code.KERNEL_FAILED,
                "the kernel's process ended without an answer, with status %d.".formatted(exitStatus));
        return errorOutput.isBlank() ? problem : problem.withText("log", errorOutput);
    }

    private static Problem memoryFull(Reply.Failed failed) {
        return new Problem(
                Code.MEMORY_FULL,
                "the GPU has no memory left for the kernel's process: %s; retry later.".formatted(describe(failed)));
    }

    private static String describe(Reply.Failed failed) {
        return oneLine(failed.call()) + " failed with " + error(failed);
    }

    private static String error(Reply.Failed failed) {
        return oneLine(failed.error()) + " (" + failed.status() + ")";
    }

    static String oneLine(String text) {
        return Problem.printable(text.length() > LINE_LENGTH ? text.substring(0, LINE_LENGTH) + "..." : text);
    }
}
