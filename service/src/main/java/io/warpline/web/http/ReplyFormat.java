package io.warpline.web.http;

import static java.util.stream.Collectors.joining;

import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.format.json.JsonTensorWriter.Encoding;
import io.warpline.op.OptionType;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * The formats in which a client accepts its tensors: the result of content negotiation.
 *
 * @param formats the acceptable ones, best first; never empty
 * @param encoding how JSON writes the elements
 * @param readsC128 whether the client reads complex128 in safetensors, which the format itself lacks
 */
public record ReplyFormat(List<Format> formats, Encoding encoding, boolean readsC128, Limits limits) {
    /** With the value {@code C128}, a request says that its client reads that type in safetensors. */
    static final String SAFETENSORS_HEADER = "Warpline-Safetensors";

    private static final OptionType<Format> FORMAT = OptionType.choice(Format.class);
    private static final OptionType<Encoding> ENCODING = OptionType.choice(Encoding.class);

    static ReplyFormat take(NamedValues fields, String accept, boolean readsC128, Limits limits) {
        return new ReplyFormat(
                fields.take("format")
                        .map(value -> List.of(FORMAT.read("format", value)))
                        .orElseGet(() -> accepted(accept)),
                fields.take("encoding")
                        .map(value -> ENCODING.read("encoding", value))
                        .orElse(Encoding.NUMBERS),
                readsC128,
                limits);
    }

    /** The first format that can carry these tensors. */
    public Format choose(Map<String, TensorType> types) {
        for (Format format : formats) {
            if (refusal(format, types).isEmpty()) {
                return format;
            }
        }
        throw refusal(formats.getFirst(), types).orElseThrow().inField("format");
    }

    private Optional<Problem> refusal(Format format, Map<String, TensorType> types) {
        if (format == Format.SAFETENSORS
                && !readsC128
                && types.values().stream().anyMatch(type -> type.dtype() == DType.COMPLEX128)) {
            return Optional.of(new Problem(
                    Code.NOT_ACCEPTABLE,
                    "safetensors has no complex128; use json, npy, npz or raw, or convert to complex64 with astype."));
        }
        return format.refusal(types, limits);
    }

    /** Reads Accept. A wildcard means JSON alone, since its sender does not expect binary for a large reply. */
    private static List<Format> accepted(String accept) {
        if (accept.isEmpty() || accept.equals(MediaType.ALL_VALUE)) {
            return List.of(Format.JSON);
        }
        List<MediaType> ranges = new ArrayList<>(parse(accept));
        ranges.sort(Comparator.comparingDouble((MediaType range) -> -range.getQualityValue())
                .thenComparing(range -> !range.isConcrete()));
        List<Format> formats = new ArrayList<>();
        for (MediaType range : ranges) {
            for (Format format : Format.written()) {
                MediaType type = MediaType.valueOf(format.mediaType());
                if (range.getQualityValue() == 0 && range.equalsTypeAndSubtype(type)) {
                    formats.removeIf(format::equals);
                } else if (range.getQualityValue() > 0
                        && (format == Format.JSON ? range.includes(type) : range.equalsTypeAndSubtype(type))) {
                    formats.add(format);
                }
            }
        }
        if (formats.isEmpty()) {
            throw new Problem(
                    Code.NOT_ACCEPTABLE,
                    "Accept is %s; take one of %s."
                            .formatted(
                                    Problem.quote(accept),
                                    Format.written().stream()
                                            .map(Format::mediaType)
                                            .collect(joining(", "))));
        }
        return formats;
    }

    private static List<MediaType> parse(String accept) {
        try {
            return MediaType.parseMediaTypes(accept);
        } catch (InvalidMediaTypeException e) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "Accept is %s; list media types, such as application/json.".formatted(Problem.quote(accept)));
        }
    }
}
