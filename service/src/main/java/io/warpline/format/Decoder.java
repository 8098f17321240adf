package io.warpline.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.binary.ForeignFiles;
import io.warpline.format.binary.Npy;
import io.warpline.format.binary.Npz;
import io.warpline.format.binary.Raw;
import io.warpline.format.binary.Safetensors;
import io.warpline.format.binary.TensorStream;
import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Limits;
import io.warpline.format.io.MeteredStream;
import io.warpline.format.io.MultipartReader;
import io.warpline.format.io.SegmentStream;
import io.warpline.format.io.TextStreams;
import io.warpline.format.json.JsonReader;
import io.warpline.format.value.TextValue;
import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Parses one request's query values and body, in any format, under one set of limits. The values that it returns are
 * valid for as long as the allocator's memory.
 */
public final class Decoder {
    /** The headers of a body or a part, by names in any case. */
    @FunctionalInterface
    public interface Headers {
        @Nullable
        String get(String name);
    }

    private static final String MULTIPART = "multipart/form-data";
    private static final String CURL_DEFAULT = "application/x-www-form-urlencoded";

    /** The media types that say nothing about the content: clients' defaults, and what Windows gives any CSV file. */
    private static final Set<String> GENERIC_TYPES =
            Set.of("", "application/octet-stream", CURL_DEFAULT, "text/plain", "application/vnd.ms-excel");

    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]+)");
    private static final Pattern TABLE_FILE_NAME = Pattern.compile("(?i)\\.[ct]sv$");

    private static final int MAX_TEXT = 1 << 16;

    /** The approximate heap size of the buffers that a large body passes through. */
    private static final int BUFFER_BYTES = 4 * BinaryInput.BLOCK;

    private final BodyBudget budget;
    private final JsonReader json;
    private final Map<String, Integer> textParts = new HashMap<>();
    private long received;

    public Decoder(Limits limits, HostAllocator allocator) {
        this.budget = new BodyBudget(limits, allocator);
        this.json = new JsonReader(budget);
    }

    /** Makes the part with this name one text of at most so many characters, whatever it looks like. */
    public void expectText(String part, int maxCharacters) {
        textParts.put(part, maxCharacters);
    }

    /** The value of a query parameter or a text part: JSON if it opens as a list, an object or a string does. */
    public Value text(String text) {
        String bare = text.strip();
        budget.spendEntry(bare);
        // Windows' cmd leaves single quotes around JSON, and the JSON reader has the message for that.
        return !bare.isEmpty() && "[{\"'".indexOf(bare.charAt(0)) >= 0
                ? json.read(bare)
                : new TextValue(bare, json.tape());
    }

    /**
     * Reads a body to its end.
     *
     * @param length its length in bytes, or a negative number if that is not known
     * @throws IOException only if {@code body} does; bad content is a {@link Problem}
     */
    public Payload read(InputStream body, long length, Headers headers) throws IOException {
        return read(body, length, headers, false);
    }

    /** As {@link #read}, but a lone raw or {@code .npy} tensor may come as a {@link TensorStream}, still unread. */
    public Payload open(InputStream body, long length, Headers headers) throws IOException {
        return read(body, length, headers, true);
    }

    /**
     * As {@link #read}, for the body of a program, which may be a model instead. The bytes of a model's parts could be taken
     * for any format, so parts are kept unparsed until one named {@code job} shows that there is no model.
     */
    public ProgramBody readProgram(InputStream body, long length, Headers headers) throws IOException {
        if (mediaType(headers).equals(MULTIPART)) {
            return programForm(metered(body, length), String.valueOf(headers.get("Content-Type")));
        }
        budget.limits().requireBodySize(length);
        if (declared(mediaType(headers), headers) == Format.JSON) {
            budget.limits().requireJsonSize(length);
        }
        BinaryInput in = new BinaryInput(body, length < 0 ? BinaryInput.UNBOUNDED : length);
        if (!ForeignFiles.isMeantAsModel(in.peek(ForeignFiles.MODEL_START_BYTES))) {
            return new ProgramBody.Document(read(in, length, headers));
        }
        MemorySegment model = metered(in, length).rest(length, budget.allocator());
        return new ProgramBody.Model(List.of(new ProgramBody.File(ProgramBody.MODEL_PART, null, model, _ -> null)));
    }

    private ProgramBody programForm(BinaryInput in, String contentType) throws IOException {
        long bound = in.maxRemaining();
        List<ProgramBody.File> files = new ArrayList<>();
        MultipartReader reader = new MultipartReader(in, contentType);
        MultipartReader.Part part = reader.next();
        for (; part != null && !part.name().equals(ProgramBody.JOB_PART); part = reader.next()) {
            budget.spendEntry(part.name());
            MemorySegment bytes = new BinaryInput(part, bound).rest(-1, budget.allocator());
            files.add(new ProgramBody.File(part.name(), part.fileName(), bytes, part::header));
        }
        if (part == null && files.stream().anyMatch(file -> file.name().equals(ProgramBody.MODEL_PART))) {
            return new ProgramBody.Model(files);
        }
        List<Payload.Part> parts = new ArrayList<>();
        for (ProgramBody.File file : files) {
            if (part == null && file.fileName() != null && file.fileName().endsWith(".onnx")) {
                throw Problem.invalid(file.name(), "an ONNX file goes in the part model; rename this part.");
            }
            BinaryInput bytes = new BinaryInput(
                    new SegmentStream(file.bytes()), file.bytes().byteSize());
            parts.add(namedPart(file.name(), bytes, file.headers(), file.fileName()));
            budget.allocator().release(file.bytes());
        }
        return new ProgramBody.Document(form(reader, part, bound, parts));
    }

    private Payload read(InputStream body, long length, Headers headers, boolean streaming) throws IOException {
        Limits limits = budget.limits();
        String mediaType = mediaType(headers);
        Format declared = declared(mediaType, headers);
        if (declared == null && !mediaType.equals(MULTIPART) && !GENERIC_TYPES.contains(mediaType)) {
            throw new Problem(
                    Code.UNSUPPORTED_FORMAT,
                    "the Content-Type %s is not read; use one of %s, or %s."
                            .formatted(
                                    Problem.quote(mediaType),
                                    Arrays.stream(Format.values())
                                            .map(Format::mediaType)
                                            .toList(),
                                    MULTIPART));
        }
        if (declared == Format.JSON) {
            limits.requireJsonSize(length);
        }
        BinaryInput in = metered(body, length);
        if (mediaType.equals(MULTIPART)) {
            return form(in, String.valueOf(headers.get("Content-Type")));
        }
        byte[] start = in.peek(Sniffer.LENGTH);
        if (start.length == 0 && declared != Format.RAW) {
            return new Payload.Empty();
        }
        Format format = Sniffer.choose(declared, start);
        if (format == null) {
            format = Sniffer.isTable(in.peek(Sniffer.TEXT_LENGTH)) ? Format.CSV : Format.JSON;
        }
        if (format == Format.JSON) {
            limits.requireJsonSize(length);
        }
        if (streaming) {
            in.allowStreaming();
        }
        Payload payload = read(format, in, length, headers);
        if (mediaType.equals(CURL_DEFAULT) && payload instanceof Payload.Single(TableFile table)) {
            table.requireLineEnd();
        }
        return payload;
    }

    /**
     * Opens a body of a JSON document and the dense tensors that follow it.
     *
     * @param jsonLength the document's bytes, or a negative number if it is the whole body
     */
    public FramedBody frames(InputStream body, long length, long jsonLength) throws IOException {
        budget.limits().requireJsonSize(jsonLength < 0 ? length : jsonLength);
        BinaryInput in = metered(body, length);
        return new FramedBody(json.read(jsonLength < 0 ? in : in.next(jsonLength, "the JSON")), in, budget);
    }

    private BinaryInput metered(InputStream body, long length) {
        Limits limits = budget.limits();
        limits.requireBodySize(length);
        budget.allocator().useHeap(length < 0 ? BUFFER_BYTES : Math.min(length, BUFFER_BYTES));
        InputStream metered = new MeteredStream(body, count -> {
            received += count;
            limits.requireBodySize(received);
        });
        return new BinaryInput(metered, length < 0 ? BinaryInput.UNBOUNDED : length);
    }

    private Payload read(Format format, BinaryInput in, long length, Headers headers) throws IOException {
        return switch (format) {
            case JSON -> new Payload.Single(json.read(in));
            case NPY -> {
                Value array = Npy.read(in, budget);
                // A lone array of an unsupported type has no other use, so it is refused before its data is read.
                if (array instanceof UnsupportedArray) {
                    array.operand();
                }
                yield new Payload.Single(array);
            }
            case NPZ -> new Payload.Archive(Npz.read(in, budget));
            case SAFETENSORS -> new Payload.Archive(Safetensors.read(in, budget));
            case RAW ->
                new Payload.Single(Raw.read(in, headers.get(Raw.DTYPE_HEADER), headers.get(Raw.SHAPE_HEADER), budget));
            case CSV, ARROW, PARQUET -> {
                Charset charset = format == Format.CSV ? charset(headers) : UTF_8;
                yield new Payload.Single(new TableFile(format, in.rest(length, budget.allocator()), charset, budget));
            }
        };
    }

    private static Charset charset(Headers headers) {
        Matcher named = CHARSET.matcher(String.valueOf(headers.get("Content-Type")));
        Charset charset = named.find() ? Charset.forName(named.group(1), null) : UTF_8;
        if (charset == null) {
            throw new Problem(
                    Code.UNSUPPORTED_FORMAT,
                    "the charset %s is not read; save the table as UTF-8.".formatted(Problem.quote(named.group(1))));
        }
        return charset;
    }

    private Payload form(BinaryInput in, String contentType) throws IOException {
        long bound = in.maxRemaining();
        MultipartReader reader = new MultipartReader(in, contentType);
        return form(reader, reader.next(), bound, new ArrayList<>());
    }

    /** Adds {@code first} and the parts that follow it to {@code parts}. */
    private Payload form(
            MultipartReader reader, MultipartReader.@Nullable Part first, long bound, List<Payload.Part> parts)
            throws IOException {
        for (MultipartReader.Part part = first; part != null; part = reader.next()) {
            budget.spendEntry(part.name());
            parts.add(namedPart(part.name(), new BinaryInput(part, bound), part::header, part.fileName()));
        }
        return new Payload.Form(parts);
    }

    private Payload.Part namedPart(String name, BinaryInput in, Headers headers, @Nullable String fileName)
            throws IOException {
        try {
            Integer maxCharacters = textParts.get(name);
            return new Payload.Part(
                    name, maxCharacters == null ? part(in, headers, fileName) : textFile(in, maxCharacters));
        } catch (Problem problem) {
            throw problem.inField(name);
        }
    }

    /** Reads a file of text, which is UTF-8 unless it has a byte-order mark. */
    private Payload textFile(InputStream in, int maxCharacters) throws IOException {
        budget.allocator().useHeap(2L * Character.BYTES * maxCharacters);
        char[] text = new char[maxCharacters + 1];
        int length = IOUtils.read(TextStreams.reader(in, UTF_8), text);
        if (length > maxCharacters) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the part has more than %d characters; send a shorter one.".formatted(maxCharacters));
        }
        return new Payload.Text(new TextValue(new String(text, 0, length), json.tape()));
    }

    /** Reads one part. Clients guess its media type from the file name, so an unknown type is ignored. */
    private Payload part(BinaryInput in, Headers headers, @Nullable String fileName) throws IOException {
        Format format = Sniffer.choose(declared(mediaType(headers), headers), in.peek(Sniffer.LENGTH));
        if (format != null) {
            return read(format, in, -1, headers);
        }
        byte[] text = in.readNBytes(MAX_TEXT + 1);
        String decoded = withoutByteOrderMark(new String(text, UTF_8));
        // Plain text is one short line. More is a file: a table, or JSON under a comment.
        boolean lines = text.length > MAX_TEXT
                || decoded.strip().lines().skip(1).findAny().isPresent();
        boolean named = fileName != null && TABLE_FILE_NAME.matcher(fileName).find();
        if (lines || (named && Sniffer.isTable(text))) {
            in.unread(text, 0, text.length);
            return read(
                    named || Sniffer.isTable(in.peek(Sniffer.TEXT_LENGTH)) ? Format.CSV : Format.JSON, in, -1, headers);
        }
        Value value = text(decoded);
        return value instanceof TextValue ? new Payload.Text(value) : new Payload.Single(value);
    }

    private static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static String mediaType(Headers headers) {
        String contentType = headers.get("Content-Type");
        return contentType == null ? "" : contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    private static @Nullable Format declared(String mediaType, Headers headers) {
        if (GENERIC_TYPES.contains(mediaType)) {
            return headers.get(Raw.DTYPE_HEADER) != null || headers.get(Raw.SHAPE_HEADER) != null ? Format.RAW : null;
        }
        return Format.ofMediaType(mediaType).orElse(null);
    }
}
