package io.warpline.format.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.FileElements;
import io.warpline.format.io.Limits;
import io.warpline.format.io.Spool;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareComplex;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a typed tensor from a JSON object that has {@code dtype}, {@code shape}, and {@code data} or {@code base64}. A
 * complex one may have {@code real} and {@code imag} instead.
 */
public final class JsonTensorReader {
    private static final Set<String> FIELDS = Set.of("dtype", "shape", "data", "base64", "real", "imag");
    private static final int BASE64_BLOCK = 1 << 16;

    private JsonTensorReader() {}

    static TensorValue read(Map<String, Value> fields, BodyBudget budget) {
        for (String name : fields.keySet()) {
            if (!FIELDS.contains(name)) {
                throw invalid("a typed tensor has no field %s; give dtype, shape, and data or base64."
                        .formatted(Problem.quote(name)));
            }
        }
        Value dtype = given(fields, "dtype");
        Value extents = given(fields, "shape");
        Value data = given(fields, "data");
        Value base64 = given(fields, "base64");
        if (dtype == null) {
            throw invalid("a typed tensor needs its dtype; add one, or give the bare list.");
        }
        DType type = DType.named(dtype.text());
        Shape shape = extents == null ? null : shape(extents.items(), budget.limits());
        Value real = given(fields, "real");
        Value imag = given(fields, "imag");
        if (real != null || imag != null) {
            if (!type.isComplex() || real == null || imag == null || data != null || base64 != null) {
                throw invalid("real and imag go together, with a complex dtype and in place of data or base64.");
            }
            return fromParts(type, shape, elements(real, false), elements(imag, false), budget);
        }
        if (data != null && base64 == null) {
            return fromData(type, shape, elements(data, false), budget);
        }
        if (base64 != null && data == null) {
            return new TensorValue(fromBase64(type, shape, base64.unboxed(), budget));
        }
        throw invalid("a typed tensor needs either data or base64; give exactly one.");
    }

    /** The number that an object stands for if it has no fields but {@code real} and {@code imag}, each one number. */
    static Optional<BareComplex> bareComplex(Map<String, Value> fields) {
        Value real = fields.get("real");
        Value imag = fields.get("imag");
        if (fields.size() != 2 || real == null || imag == null) {
            return Optional.empty();
        }
        BareComplex number = new BareComplex(elements(real.unboxed(), false), elements(imag.unboxed(), false));
        if (Stream.of(number.real(), number.imag())
                .anyMatch(part -> part.shape().rank() > 0 || part.isBool())) {
            throw invalid("with no dtype, real and imag are one number each; for lists, add the dtype complex64 or"
                    + " complex128.");
        }
        return Optional.of(number);
    }

    private static TensorValue fromParts(
            DType dtype, @Nullable Shape shape, BareValues real, BareValues imag, BodyBudget budget) {
        if (!real.shape().equals(imag.shape())) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "real is %s but imag is %s; give both the same shape.".formatted(real.shape(), imag.shape()));
        }
        DType part = dtype.partType();
        TensorValue whole = fromData(dtype, shape, real, budget);
        TensorValue imaginary = fromData(part, shape, imag, budget);
        MemorySegment from = imaginary.tensor().data();
        for (long i = 0; i < imag.shape().size(); i++) {
            part.store(whole.tensor().data(), 2 * i + 1, part.load(from, i));
        }
        budget.allocator().release(from);
        return new TensorValue(whole.tensor(), whole.overflow() != null ? whole.overflow() : imaginary.overflow());
    }

    private static @Nullable Value given(Map<String, Value> fields, String name) {
        Value value = fields.get(name);
        return value == null || value.isNull() ? null : value;
    }

    public static Shape shape(List<Value> items, Limits limits) {
        limits.requireRank(items.size());
        long[] extents = new long[items.size()];
        for (int axis = 0; axis < extents.length; axis++) {
            if (!(items.get(axis).unboxed() instanceof NumberValue number)
                    || number.isBool()
                    || !number.fits(DType.INT64)) {
                throw items.get(axis).isNot("shape as a list of whole numbers");
            }
            extents[axis] = number.get(0, DType.INT64).bits();
        }
        return Shape.of(extents);
    }

    /** The numbers in a typed tensor's {@code data}. */
    public static BareValues elements(Value data, boolean nullIsNaN) {
        if (data instanceof JsonArrayValue list) {
            return new ListScanner(list, nullIsNaN).run();
        }
        if (data.hasFields() || !(data.operand() instanceof BareValues values)) {
            throw data.isNot("data as a number or lists of numbers");
        }
        return values;
    }

    public static TensorValue fromData(DType dtype, @Nullable Shape shape, BareValues values, BodyBudget budget) {
        Shape found = values.shape();
        Shape wanted = shape == null ? found : shape;
        boolean flat = found.rank() <= 1 || found.size() == 0;
        if (flat ? found.size() != wanted.size() : !found.equals(wanted)) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "shape is %s but data is %s; give data in that shape, or as one list of %d values."
                            .formatted(wanted, found, wanted.size()));
        }
        Problem overflow =
                dtype.isInexact() ? values.overflow(dtype, Saturation.NONE).orElse(null) : null;
        Saturation saturation = dtype.isInexact() ? Saturation.BOTH : Saturation.NONE;
        MemorySegment elements =
                values.toTensor(dtype, saturation, budget.allocator()).data();
        return new TensorValue(new HostTensor(new TensorType(dtype, wanted), elements), overflow);
    }

    private static HostTensor fromBase64(DType dtype, @Nullable Shape shape, Value base64, BodyBudget budget) {
        LongString text = base64 instanceof LongString spooled ? spooled : spool(base64.text(), budget);
        long digits = text.length();
        while (digits > Math.max(0, text.length() - 2)
                && text.spool().readFrom(text.start() + digits - 1).read() == '=') {
            digits--;
        }
        long bytes = digits * 3 / 4;
        TensorType type = new TensorType(dtype, shape == null ? Shape.of(bytes / dtype.bytes()) : shape);
        if (type.bytes() != bytes) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "base64 holds %d bytes but %s takes %d; check dtype and shape."
                            .formatted(bytes, type, type.bytes()));
        }
        HostTensor tensor = HostTensor.allocate(type, budget.allocator());
        for (long done = 0; done < digits; done += BASE64_BLOCK) {
            byte[] block = decode(text.spool().read(text.start() + done, (int) Math.min(BASE64_BLOCK, digits - done)));
            tensor.data().asSlice(done / 4 * 3).copyFrom(MemorySegment.ofArray(block));
        }
        FileElements.normaliseBools(tensor);
        return tensor;
    }

    private static LongString spool(String text, BodyBudget budget) {
        Spool spool = new Spool(budget.allocator());
        for (byte character : text.getBytes(US_ASCII)) {
            if (character > ' ') {
                spool.write(character);
            }
        }
        return new LongString(spool);
    }

    private static byte[] decode(byte[] digits) {
        try {
            byte[] bytes = Base64.getDecoder().decode(digits);
            if (bytes.length == digits.length * 3 / 4) {
                return bytes;
            }
        } catch (IllegalArgumentException _) {
            // It is refused below, as padding in the middle is.
        }
        throw invalid("base64 is damaged; use the standard alphabet (A-Z, a-z, 0-9, + and /), with = at the end only.");
    }

    private static Problem invalid(String detail) {
        return new Problem(Code.INVALID_ARGUMENT, detail);
    }
}
