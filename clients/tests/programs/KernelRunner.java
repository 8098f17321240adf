import io.warpline.client.Job;
import io.warpline.client.KernelReport;
import io.warpline.client.Launch;
import io.warpline.client.Result;
import io.warpline.client.Warpline;
import io.warpline.client.WarplineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Launches kernels of the stand-in driver, and prints their outputs and reports. */
class KernelRunner {
    public static void main(String[] arguments) throws IOException {
        Warpline warpline = Warpline.builder(System.getenv("WARPLINE_URL"))
                .key(System.getenv("WARPLINE_KEY"))
                .build();
        String source = Files.readString(Path.of(arguments[0]));
        Launch.Builder add = Launch.builder(source).entry("add_to").threads(2).repeats(3);
        Launch first = add.arguments(Launch.inOut("y", new int[] {1, 2}), 5, 2).build();
        Result result = warpline.launch(first);
        KernelReport report = result.report();
        System.out.print(Arrays.toString(result.get("y").toInts()) + " " + report.printed());
        boolean ordered = report.minTime().orElseThrow().compareTo(report.time().orElseThrow()) <= 0;
        System.out.println("timed: " + (ordered && report.occupancy().orElseThrow() > 0));

        Launch second = add.arguments(Launch.inOut("y", "first.y"), 5, 2).build();
        Result later = warpline.submit(Job.builder()
                        .launch("first", first)
                        .launch("second", second)
                        .build())
                .await();
        System.out.println("in the background: " + Arrays.toString(later.get().toInts()) + " "
                + later.reports().size());

        try {
            warpline.launch(Launch.builder(source)
                    .entry("expect_below")
                    .grid(1)
                    .block(1)
                    .arguments(7, 3)
                    .build());
        } catch (WarplineException error) {
            System.out.println(error.code() + " " + error.printed().strip() + " "
                    + error.getMessage().endsWith("checking 7"));
        }
    }
}
