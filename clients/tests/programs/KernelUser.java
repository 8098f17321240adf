import io.warpline.client.DType;
import io.warpline.client.Job;
import io.warpline.client.KernelReport;
import io.warpline.client.Launch;
import io.warpline.client.Tensor;
import io.warpline.client.Warpline;
import io.warpline.client.WarplineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Compiles and checks kernels, alone and in a program, and prints what the service says. */
class KernelUser {
    public static void main(String[] arguments) throws IOException {
        Warpline warpline = Warpline.builder(System.getenv("WARPLINE_URL"))
                .key(System.getenv("WARPLINE_KEY"))
                .build();
        Launch.Builder tiled = Launch.builder(Files.readString(Path.of(arguments[0], "tiled_product.cu")))
                .entry("tiled_product<16>");
        KernelReport compiled = warpline.dryRun(tiled.build());
        System.out.println(compiled.sharedBytes() + " " + compiled.parameters().get(0) + " " + compiled.time());

        Tensor a = Tensor.of(new float[33][20]);
        Launch product = tiled.threads(17, 33)
                .block(new int[] {16, 16})
                .sharedBytes(100)
                .repeats(2)
                .arguments(a, new float[20][17], Launch.out("c", 33, 17), 33, 17, 20)
                .build();
        KernelReport checked = warpline.dryRun(product);
        System.out.println(checked.entry() + " " + checked.grid() + " " + checked.sharedBytes());
        refused(() -> warpline.launch(product));

        Launch.Builder touch = Launch.builder("__global__ void touch(T* x) {\n    *x = 1;\n}");
        refused(() -> warpline.dryRun(touch.build()));
        touch.define("T", "float").grid(2).cluster(2).check(Launch.Check.MEMCHECK);
        refused(() -> warpline.dryRun(touch.arguments(new int[] {1}).build()));
        System.out.println(
                warpline.dryRun(touch.arguments((Object) new float[2][2]).build())
                        .grid());
        Launch older = touch.cluster(1)
                .architecture("sm_80")
                .arguments(Launch.inOut("y", a))
                .build();
        System.out.println(warpline.dryRun(older).ptx().orElseThrow().contains(".target sm_80"));

        Launch add = Launch.builder(Files.readString(Path.of(arguments[0], "vector_add.cu")))
                .threads("n")
                .arguments("sum", "x", Launch.out("c", "n"), "n")
                .build();
        Job job = Job.builder()
                .parameter("x", DType.FLOAT32, "n")
                .loop("rounds", 3, loop -> loop.carry("sum", "x", "add.c").launch("add", add))
                .step("twice", "multiply", Map.of("a", "rounds.sum", "b", 2))
                .build();
        System.out.println(warpline.program("java-kernel").put(job).outputs());
        warpline.program("java-kernel").delete();
    }

    private static void refused(Runnable call) {
        try {
            call.run();
            System.out.println("not refused");
        } catch (WarplineException error) {
            boolean showsLog = !error.log().isEmpty() && error.getMessage().contains("\"T\" is undefined");
            System.out.println(error.code() + (showsLog ? " with the log" : ""));
        }
    }
}
