package io.warpline.backend.cuda.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** A service that starts one child, keeps it too busy to notice the end of its input, and prints its number. */
final class ServiceMain {
    private ServiceMain() {}

    public static void main(String[] arguments) throws IOException {
        SandboxedProcess child = new Sandbox(List.of(), false).start(new Child(ProbeMain.class));
        child.stdin().write("pid\nsleep\n".getBytes(UTF_8));
        child.stdin().flush();
        if (child.stdout().read() >= 0) {
            System.out.println(child.pid());
        }
        child.onExit().join();
    }
}
