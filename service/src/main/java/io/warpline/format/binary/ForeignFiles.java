package io.warpline.format.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises the files that people send by mistake, so that a refusal can say what a file is and what to send. */
public final class ForeignFiles {
    /** A kind of file, known by how its first bytes, or the name of one of its zip members, begin. */
    private record Kind(Pattern start, String name, String remedy) {
        Kind(String start, String name, String remedy) {
            this(Pattern.compile(start, Pattern.DOTALL), name, remedy);
        }

        boolean matches(String text) {
            return start.matcher(text).lookingAt();
        }

        Problem refusal() {
            return new Problem(Code.MALFORMED_BODY, "the data is %s, which is not read; %s.".formatted(name, remedy));
        }
    }

    private static final String FROM_TORCH =
            "save the tensors with safetensors.torch.save_file, or one with numpy.save(f, t.numpy())";
    private static final String FROM_TABLE = "save the sheet as CSV, and send that";
    private static final String FROM_ARRAYS = "load its arrays, and send them as numpy.save or numpy.savez writes them";
    private static final String FROM_SPARSE = "send the dense array, as numpy.save(f, matrix.toarray()) writes it";

    /** None of these can be the start of a name or a number, since the text of a part is looked up here too. */
    private static final List<Kind> BY_FIRST_BYTES = List.of(
            new Kind("\\x80\\x02\\x8A\\x0A\\x6C\\xFC", "a torch.save file", FROM_TORCH),
            new Kind("\\x80[\\x02-\\x05]", "a Python pickle", FROM_ARRAYS),
            new Kind("\\x89HDF", "an HDF5 file", FROM_ARRAYS),
            new Kind("CDF[\\x01\\x02\\x05]", "a NetCDF file", FROM_ARRAYS),
            new Kind("MATLAB \\d", "a MATLAB file", FROM_ARRAYS),
            new Kind("GGUF.\\x00", "a GGUF file", "send the model's safetensors"),
            new Kind("(RD[XA][23]\\n)?X\\n\\x00\\x00", "an R data file", "send jsonlite::toJSON(x, digits = NA)"),
            new Kind("FEA1[\\x00-\\x08]", "a Feather file of version 1", "write it again as version 2, or as Parquet"),
            new Kind("\\xD0\\xCF\\x11\\xE0", "an Excel workbook (.xls), or another Office file", FROM_TABLE),
            new Kind("%%MatrixMarket", "a Matrix Market file", FROM_SPARSE),
            new Kind(
                    "\\x89PNG|\\xFF\\xD8\\xFF", "an image", "decode it, and send its pixels as numpy.save writes them"),
            new Kind("BZh\\d1AY&|\\xFD7zXZ|\\x28\\xB5\\x2F\\xFD", "a bzip2, xz or zstd file", "unpack it"),
            new Kind("version https://", "a Git LFS pointer", "fetch the file itself with git lfs pull"),
            new Kind("(?i)\\s*<(!doctype|html)", "a web page", "download the file itself, and send that"));

    private static final List<Kind> BY_ZIP_MEMBER = List.of(
            new Kind("[^/]*/data\\.pkl$", "a torch.save file", FROM_TORCH),
            new Kind("xl/workbook\\.", "an Excel workbook (.xlsx)", FROM_TABLE),
            new Kind("content\\.xml$", "an OpenDocument file, such as .ods", FROM_TABLE),
            new Kind("model\\.weights\\.h5$", "a Keras model", "send numpy.savez(f, *model.get_weights())"));

    private static final Kind SPARSE = new Kind("", "a SciPy sparse matrix", FROM_SPARSE);

    /** What {@code scipy.sparse.save_npz} writes for every layout, besides that layout's indices. */
    private static final Set<String> SPARSE_MEMBERS = Set.of("format", "shape", "data");

    /** How many of a file's first bytes tell a model from what is sent in its place. */
    public static final int MODEL_START_BYTES = 256;

    private static final String EXPORT =
            "export the model to ONNX, as with torch.onnx.export or optimum-cli, and send that";

    private static final List<Kind> OTHER_MODELS = List.of(
            new Kind(
                    "\\x80[\\x02-\\x05]|PK\\x03\\x04.{26}[^/]*/(data\\.pkl|data/|\\.data/)",
                    "a PyTorch checkpoint or a pickle",
                    EXPORT),
            new Kind("GGUF.\\x00", "a GGUF file", EXPORT),
            new Kind("\\x89HDF", "an HDF5 file", EXPORT),
            new Kind(".{4}TFL3", "a TensorFlow Lite model", EXPORT),
            new Kind(".{4}ORTM", "a model in ONNX Runtime's own format", "send the .onnx file that it was made from"));

    private static final Kind SAFETENSORS =
            new Kind(".{4}\\x00{4}\\{", "a safetensors file of weights with no graph", EXPORT);
    private static final Kind ZIP = new Kind("PK\\x03\\x04", "a zip archive", EXPORT);

    /** The tag of an ONNX file's first field, its version. */
    private static final char ONNX_START = 0x08;

    private ForeignFiles() {}

    /** Whether a program's body is an ONNX file, or a model of another kind. */
    public static boolean isMeantAsModel(byte[] start) {
        String text = new String(start, ISO_8859_1);
        return !SAFETENSORS.matches(text)
                && (text.indexOf(ONNX_START) == 0 || OTHER_MODELS.stream().anyMatch(kind -> kind.matches(text)));
    }

    /** Refuses a file that was sent as an ONNX model, if its first bytes show it to be of another kind. */
    public static void refuseAsModel(byte[] start) {
        String text = new String(start, ISO_8859_1);
        Optional<Kind> other = Stream.concat(
                        Stream.of(SAFETENSORS), Stream.concat(OTHER_MODELS.stream(), Stream.of(ZIP)))
                .filter(kind -> kind.matches(text))
                .findFirst();
        if (other.isPresent()) {
            throw other.get().refusal();
        }
        refuseIfRecognised(start);
    }

    /** Refuses a file whose first bytes show it to be of a known kind. */
    public static void refuseIfRecognised(byte[] start) {
        String text = new String(start, ISO_8859_1);
        for (Kind kind : BY_FIRST_BYTES) {
            if (kind.matches(text)) {
                throw kind.refusal();
            }
        }
    }

    /** The refusal of a zip archive that holds these files, none of which is an array. */
    static Problem zipWithNoArrays(Set<String> files) {
        return BY_ZIP_MEMBER.stream()
                .filter(kind -> files.stream().anyMatch(kind::matches))
                .findFirst()
                .map(Kind::refusal)
                .orElseGet(() -> new Problem(
                        Code.MALFORMED_BODY,
                        "the zip archive holds %s and no .npy file; send one as numpy.savez writes it."
                                .formatted(Problem.quote(files.iterator().next()))));
    }

    /** Refuses a sparse matrix, whose member {@code data} could be taken for the matrix, but lacks its zeros. */
    static void requireDense(Map<String, Value> members) {
        if (members.keySet().containsAll(SPARSE_MEMBERS)
                && members.get("format") instanceof UnsupportedArray
                && Set.of("indptr", "row", "coords", "offsets").stream().anyMatch(members::containsKey)) {
            throw SPARSE.refusal();
        }
    }
}
