package io.warpline.job.launch;

/** Launch policies for tests that have no compiler. */
public final class Policies {
    public static final LaunchPolicy NOBODY = new LaunchPolicy(_ -> false, (_, _, _, _) -> {
        throw new AssertionError("a kernel was compiled for a tenant who may not launch");
    });

    private Policies() {}
}
