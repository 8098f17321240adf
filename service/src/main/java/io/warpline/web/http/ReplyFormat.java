package io.warpline.web.http;

import static java.util.stream.Collectors.joining;

import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.format.json.JsonTensorWriter.Encoding;
import io.warpline.op.OptionType;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * The formats in which a client accepts its tensors: the result of content negotiation.
 *
 * @param formats the acceptable ones, best first; never empty
 * @param encoding how JSON writes the elements
 */
public record ReplyFormat(List<Format> formats, Encoding encoding, Limits limits) {
    private static final OptionType<Format> FORMAT = OptionType.choice(Format.class);
    private static final OptionType<Encoding> ENCODING = OptionType.choice(Encoding.class);

    static ReplyFormat take(NamedValues fields, String accept, Limits limits) {
        return new ReplyFormat(
                fields.take("format")
                        .map(value -> List.of(FORMAT.read("format", value)))
                        .orElseGet(() -> accepted(accept)),
                fields.take("encoding")
                        .map(value -> ENCODING.read("encoding", value))
                        .orElse(Encoding.NUMBERS),
                limits);
    }

    /** The first format that can carry these tensors. */
    public Format choose(Map<String, TensorType> types) {
        for (Format format : formats) {
            if (format.refusal(types, limits).isEmpty()) {
                return format;
            }
        }
        throw formats.getFirst().refusal(types, limits).orElseThrow().inField("format");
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
