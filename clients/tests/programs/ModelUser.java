import io.warpline.client.Job;
import io.warpline.client.Model;
import io.warpline.client.Program;
import io.warpline.client.Warpline;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Puts a model of text, and prints its embeddings of some texts: from a call, and then from a step. */
class ModelUser {
    public static void main(String[] arguments) {
        List<String> texts = List.of(arguments).subList(2, arguments.length);
        Warpline warpline = Warpline.builder(System.getenv("WARPLINE_URL"))
                .key(System.getenv("WARPLINE_KEY"))
                .build();
        Program program = warpline.program("java-encoder");
        Program.Info info = program.put(Model.onnx(Path.of(arguments[0]))
                .tokenizer(Path.of(arguments[1]))
                .option("maxTokens", 128));
        System.out.println(info.parameters());
        System.out.println(Arrays.toString(
                program.call(Map.of("text", texts)).outputs().get("embedding").toFloats()));
        Job job = Job.builder().call("e", program, Map.of("text", texts)).build();
        System.out.println(
                Arrays.toString(warpline.run(job).outputs().get("e.embedding").toFloats()));
        program.delete();
    }
}
