package io.warpline.backend.cuda.usercode;

import io.warpline.primitive.user.KernelSignature.Parameter;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a kernel's name and parameters from what the demangler prints, such as {@code void tiled<32>(float const*, int)}. */
final class Declarations {
    /** A pointer to data, which may be an array such as {@code float const (*) [32]}. */
    private static final Pattern POINTER =
            Pattern.compile("(.*?[^*)\\]])( const)?( volatile)?(\\*| \\(\\*\\) (?:\\[\\d+])+)");

    private static final Pattern VECTOR =
            Pattern.compile("(u?(?:char|short|int|long|longlong)|float|double)[1-4](?:_16a|_32a)?");

    private Declarations() {}

    /** The function's name, with its namespaces and template arguments. */
    static String name(String declaration) {
        String text = withoutAnonymous(declaration);
        return text.endsWith(")")
                ? split(text.substring(0, openingOfLast(text)), ' ').getLast()
                : text;
    }

    /** The parameters in the last parentheses of a function's declaration or type. */
    static List<Parameter> parameters(String declaration) {
        String text = withoutAnonymous(declaration);
        String list = text.substring(openingOfLast(text) + 1, text.length() - 1);
        List<Parameter> parameters = new ArrayList<>();
        for (String type : list.isEmpty() ? List.<String>of() : split(list, ',')) {
            parameters.add(parameter(type.strip()));
        }
        return parameters;
    }

    private static String withoutAnonymous(String text) {
        return text.replace("(anonymous namespace)::", "");
    }

    private static int openingOfLast(String text) {
        int depth = 0;
        int index = text.length();
        do {
            char next = text.charAt(--index);
            depth += next == ')' ? 1 : next == '(' ? -1 : 0;
        } while (depth > 0);
        return index;
    }

    /** Splits at each separator that is in no brackets. Within parentheses, an angle bracket may be an operator. */
    private static List<String> split(String text, char separator) {
        List<String> parts = new ArrayList<>();
        int parentheses = 0;
        int angles = 0;
        int start = 0;
        for (int index = 0; index < text.length(); index++) {
            char next = text.charAt(index);
            parentheses += next == '(' ? 1 : next == ')' ? -1 : 0;
            if (parentheses == 0) {
                angles += next == '<' ? 1 : next == '>' ? -1 : 0;
                if (next == separator && angles == 0) {
                    parts.add(text.substring(start, index));
                    start = index + 1;
                }
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static Parameter parameter(String type) {
        Matcher pointer = POINTER.matcher(type);
        if (!pointer.matches() || split(pointer.group(1), '*').size() > 1) {
            return new Parameter(type, scalar(type), false, false);
        }
        String element = pointer.group(1);
        boolean isConst = pointer.group(2) != null;
        String declared =
                (isConst ? "const " : "") + (pointer.group(3) != null ? "volatile " : "") + element + pointer.group(4);
        return new Parameter(declared, component(element), true, isConst);
    }

    private static @Nullable DType component(String type) {
        Matcher vector = VECTOR.matcher(type);
        if (vector.matches()) {
            return scalar(vector.group(1).replace("longlong", "long").replaceFirst("^u", "unsigned "));
        }
        return switch (type) {
            case "__half2" -> DType.FLOAT16;
            case "__nv_bfloat162" -> DType.BFLOAT16;
            default -> scalar(type);
        };
    }

    private static @Nullable DType scalar(String type) {
        return switch (type) {
            case "bool" -> DType.BOOL;
            case "char", "signed char" -> DType.INT8;
            case "unsigned char" -> DType.UINT8;
            case "short" -> DType.INT16;
            case "unsigned short" -> DType.UINT16;
            case "int" -> DType.INT32;
            case "unsigned int" -> DType.UINT32;
            case "long", "long long" -> DType.INT64;
            case "unsigned long", "unsigned long long" -> DType.UINT64;
            case "__half" -> DType.FLOAT16;
            case "__nv_bfloat16" -> DType.BFLOAT16;
            case "float" -> DType.FLOAT32;
            case "double" -> DType.FLOAT64;
            default -> null;
        };
    }
}
