package io.warpline.tour;

import io.warpline.client.BackgroundJob;
import io.warpline.client.DType;
import io.warpline.client.Job;
import io.warpline.client.Program;
import io.warpline.client.Result;
import io.warpline.client.StoredTensor;
import io.warpline.client.Tensor;
import io.warpline.client.Warpline;
import io.warpline.client.WarplineException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A user's program. clients/tests/test_java.py runs it on the built jar, and checks what it prints and writes. */
public final class Tour {
    private Tour() {}

    public static void main(String[] arguments) throws IOException {
        Warpline warpline = Warpline.builder(System.getenv("WARPLINE_URL"))
                .key(System.getenv("WARPLINE_KEY"))
                .build();
        Tensor a = Tensor.of(new float[][] {{1, 2}, {3, 4}});
        show("matmul", warpline.matmul(a, Tensor.of(new float[] {5, 6, 7, 8}, 2, 2)));
        show("concat", warpline.call("concat", Map.of("arrays", List.of(a, a))).get("result"));
        show("topk", warpline.call("topk", Map.of("x", a, "k", 1)).get("indices"));

        show(
                "array",
                warpline.call("sum", Map.of("x", new float[][] {{1, 2}}, "axis", new int[] {0, 1}))
                        .get());
        show(
                "float",
                warpline.call("multiply", Map.of("a", new byte[] {100}, "b", 2.0))
                        .get());
        show(
                "fill",
                warpline.call("take", Map.of("x", a, "indices", new long[] {-1}, "axis", 0, "fill", 0))
                        .get());
        Result drawn = warpline.call("random_normal", Map.of("shape", 3));
        Result again = warpline.call(
                "random_normal", Map.of("shape", 3, "seed", drawn.seeds().get("result")));
        System.out.println("seed: " + drawn.get().equals(again.get()));
        Job.Builder byZero = Job.builder().step("q", "floor_divide", Map.of("a", new int[] {7}, "b", new int[] {0}));
        refused("invalid", () -> warpline.run(byZero.build()));
        Result.Warning warning = warpline.run(
                        byZero.onInvalid(Job.OnInvalid.WARN).build())
                .warnings()
                .get(0);
        System.out.println("warned: " + warning.code() + " " + warning.step().orElseThrow());
        System.out.println("checkpoint: "
                + warpline.putAll("java-v1.", Map.of("layer/kernel", a)).keySet());
        for (String name : List.of("java-held-1", "java-held-2")) {
            warpline.run(Job.builder()
                    .step("y", "abs", Map.of("x", a))
                    .store("y", name, Map.of("durable", false, "ttl", 60))
                    .build());
        }
        System.out.println("scratch: " + warpline.renewScratch("java-", Duration.ofMinutes(5)) + " "
                + warpline.dropScratch(List.of("java-held-1")) + " " + warpline.dropScratchUnder("java-"));

        StoredTensor weights = warpline.tensor("java-weights");
        long version = weights.put(Tensor.of(new float[][] {{9, 9}})).version();
        System.out.println("append: " + weights.append(Tensor.of(new float[] {0, -1})));
        weights.update(new long[] {0}, Tensor.of(new float[][] {{1, 0}}));
        show("rows", weights.get(1, 2));
        refused("stale", () -> weights.replace(version, a));

        Job job = Job.builder()
                .input("x", a)
                .step("h", "matmul", Map.of("a", "x", "b", weights))
                .step("y", "maximum", Map.of("a", "h", "b", 0))
                .step("whole", "astype", Map.of("x", "y", "dtype", DType.INT8))
                .store("h", "java-hidden", Map.of("ttl", 600))
                .timeout(Duration.ofMinutes(2))
                .build();
        show("job", warpline.run(job).get());
        BackgroundJob background = warpline.submit(job, "java-tour");
        Result result = warpline.job(background.id()).await();
        show("background", result.get("whole"));
        System.out.println("once: " + warpline.submit(job, "java-tour").id().equals(result.id()));
        System.out.println("status: " + background.info().status());
        show("stored", warpline.tensor("java-hidden").get());
        refused("taken", () -> weights.create(a));
        Job creating = Job.builder()
                .step("y", "abs", Map.of("x", a))
                .store("y", "java-created", Map.of("ifNoneMatch", "*"))
                .build();
        System.out.println("replayed: "
                + warpline.run(creating, "java-create")
                        .id()
                        .equals(warpline.run(creating, "java-create").id()));
        refused("taken by a job", () -> warpline.run(creating));
        refused("late", background::cancel);
        background.delete();
        weights.delete();
        refused("gone", weights::info);
        refused("shapes", () -> warpline.matmul(a, Tensor.of(new float[3])));
        Job failing = Job.builder()
                .step("picked", "take", Map.of("x", a, "indices", Tensor.of(new int[] {9}), "axis", 0))
                .build();
        refused("failed", () -> warpline.submit(failing).await());
        Job.Builder second = Job.builder().step("y", "abs", Map.of("x", -1)).name("java tour");
        refused(
                "after a failure",
                () -> warpline.submit(second.after(warpline.submit(failing)).build())
                        .await());
        refused(
                "webhook",
                () -> warpline.submit(
                        second.webhook(URI.create("http://127.0.0.1/ended")).build()));
        loops(warpline);
        programs(warpline, a);
        Map<String, Duration> timings =
                warpline.callAsync("abs", Map.of("x", a)).join().timings();
        System.out.println(
                "timings: " + timings.keySet() + " " + (timings.get("total").toNanos() > 0));

        for (String name : arguments) {
            StoredTensor copy = warpline.tensor("java-copy");
            copy.put(Tensor.readNpy(Path.of(name)));
            Tensor back = copy.get();
            back.writeNpy(Path.of(name + ".back"));
            Files.writeString(Path.of(name + ".doubles"), Arrays.toString(back.toDoubles()));
        }
    }

    private static void loops(Warpline warpline) {
        Result root = warpline.run(squareRootOfTwo(100));
        show("loop", root.get("root.x"));
        System.out.println(
                "converged: " + Arrays.toString(root.get("root.converged").toInts()) + " after "
                        + Arrays.toString(root.get("root.iterations").toInts()));
        refused("unconverged", () -> warpline.run(squareRootOfTwo(2)));
    }

    private static Job squareRootOfTwo(int rounds) {
        return Job.builder()
                .loop(
                        "root",
                        rounds,
                        loop -> loop.carry("x", 1.0, "mean")
                                .step("other", "divide", Map.of("a", 2.0, "b", "x"))
                                .step("sum", "add", Map.of("a", "x", "b", "other"))
                                .step("mean", "multiply", Map.of("a", "sum", "b", 0.5))
                                .step("change", "subtract", Map.of("a", "mean", "b", "x"))
                                .step("size", "abs", Map.of("x", "change"))
                                .step("done", "less", Map.of("a", "size", "b", 1e-9))
                                .until("done"))
                .build();
    }

    private static void programs(Warpline warpline, Tensor a) {
        Program layer = warpline.program("java-layer");
        Program.Info saved = layer.put(Job.builder()
                .parameter("format", DType.FLOAT32, "batch", 2)
                .parameter("shift", DType.FLOAT32)
                .step("h", "matmul", Map.of("a", "format", "b", new float[][] {{0, 0}, {1, 2}}))
                .step("twice", "add", Map.of("a", "h", "b", "h"))
                .step("y", "add", Map.of("a", "twice", "b", "shift"))
                .build());
        System.out.println("saved: " + saved.version() + " "
                + saved.parameters().get("format").shape() + " "
                + saved.outputs().containsKey("y"));
        Map<String, Object> first = Map.of("format", a, "shift", -1);
        System.out.println(
                "program: " + Arrays.deepToString(layer.call(first).get("y").toArray(float[][].class)));
        show(
                "bare",
                layer.call(Map.of("format", List.of(List.of(5, 1)), "shift", 0)).get());

        layer.put(Job.builder()
                .parameter("x", DType.FLOAT32, "batch", 2)
                .step("y", "multiply", Map.of("a", "x", "b", 2))
                .build());
        System.out.println("pinned: " + layer.info().versions() + " "
                + Arrays.deepToString(layer.version(1).call(first).get().toArray(double[][].class)));
        List<CompletableFuture<Result>> calls = IntStream.range(0, 8)
                .mapToObj(i -> layer.callAsync(Map.of("x", new float[][] {{i / 2f, 0}})))
                .toList();
        System.out.println("at once: "
                + calls.stream().map(call -> call.join().get().toFloats()[0]).toList());
        show(
                "program in the background",
                layer.submit(Map.of("x", a)).awaitAsync().join().get());
        Job thrice = Job.builder()
                .loop("thrice", 3, loop -> loop.carry("v", a, "e.y").call("e", layer, Map.of("x", "v")))
                .outputs("thrice.v")
                .build();
        show("program in a loop", warpline.run(thrice).get());
        refused("wrong extent", () -> layer.call(Map.of("x", new float[1][3])));
        layer.delete();
        refused("deleted", layer::info);
    }

    private static void show(String label, Tensor tensor) {
        System.out.println(label + ": " + tensor + " " + Arrays.toString(tensor.toFloats()));
    }

    private static void refused(String label, Runnable call) {
        try {
            call.run();
        } catch (WarplineException e) {
            System.out.println(label + ": " + e.status() + " " + e.code());
        }
    }
}
