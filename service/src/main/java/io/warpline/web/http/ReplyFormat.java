package io.warpline.web.http;

import io.warpline.format.Format;
import io.warpline.format.io.Limits;
import io.warpline.format.json.JsonTensorWriter.Encoding;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/**
 * How a client wants its tensors.
 *
 * @param formats those that it takes, best first; never empty
 * @param encoding counts for JSON alone
 */
public record ReplyFormat(List<Format> formats, Encoding encoding) {
    /** Takes {@code format} and {@code encoding} out of the fields. Without a {@code format}, Accept decides. */
    public static ReplyFormat take(NamedValues fields, String accept) {
        return new ReplyFormat(
                fields.take("format")
                        .map(value -> List.of(choice("format", value, Format.values())))
                        .orElseGet(() -> accepted(accept)),
                fields.take("encoding")
                        .map(value -> choice("encoding", value, Encoding.values()))
                        .orElse(Encoding.NUMBERS));
    }

    /** The first format that can carry these tensors. */
    public Format choose(Map<String, TensorType> types, Limits limits) {
        for (Format format : formats) {
            if (format.refusal(types, limits).isEmpty()) {
                return format;
            }
        }
        throw formats.getFirst().refusal(types, limits).orElseThrow().inField("format");
    }

    private static <E extends Enum<E>> E choice(String field, Value value, E[] choices) {
        String text = Problem.blaming(field, value::text);
        for (E choice : choices) {
            if (nameOf(choice).equals(text)) {
                return choice;
            }
        }
        List<String> names = Arrays.stream(choices).map(ReplyFormat::nameOf).toList();
        throw new Problem(
                        Code.INVALID_ARGUMENT,
                        "%s is %s; use one of %s.".formatted(field, Problem.quote(text), String.join(", ", names)))
                .inField(field);
    }

    private static String nameOf(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT);
    }

    /** A wildcard stands for JSON alone: whoever sends one is not ready for binary when JSON is too small. */
    private static List<Format> accepted(String accept) {
        if (accept.isEmpty() || accept.equals(MediaType.ALL_VALUE)) {
            return List.of(Format.JSON);
        }
        List<MediaType> ranges = new ArrayList<>(parse(accept));
        ranges.sort(Comparator.comparingDouble((MediaType range) -> -range.getQualityValue())
                .thenComparing(range -> !range.isConcrete()));
        List<Format> formats = new ArrayList<>();
        for (MediaType range : ranges) {
            for (Format format : Format.values()) {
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
                            .formatted(Problem.quote(accept), String.join(", ", Format.mediaTypes())));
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
