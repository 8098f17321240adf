package io.warpline.op;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareComplex;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Scalar;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the type of bare values, which are numbers sent without a dtype. Like Python scalars in NumPy 2, they take
 * the type of the op's other operands, but a number written with a point or an exponent never becomes an integer.
 */
public record BareTyping(Emitter graph, DType defaultDtype) {
    /** An argument that meets nothing with a type, other than bools. */
    public Term alone(Argument argument, String field) {
        return meeting(argument, typeAlone(argument), Saturation.NONE, field);
    }

    /** A term as it is, bare flags as bool, and bare numbers as {@code type}, which must hold them. */
    public Term meeting(Argument argument, DType type, String field) {
        return meeting(argument, type, Saturation.NONE, field);
    }

    DType typeAlone(Argument argument) {
        return switch (argument) {
            case Term term -> term.dtype();
            case Argument.Bare(BareValues bare) -> typeAlone(bare, defaultDtype);
        };
    }

    /** The type of bare values that meet nothing with a type. */
    public static DType typeAlone(BareValues bare, DType defaultDtype) {
        requireDigitsKept(bare, defaultDtype);
        if (bare instanceof BareComplex) {
            return complexBeside(defaultDtype);
        }
        return bare.isBool() ? DType.BOOL : defaultDtype;
    }

    /** The type of a bare complex number that meets this type. */
    private static DType complexBeside(DType type) {
        return Promotion.complexThatHolds(Promotion.fractional(type));
    }

    /** The type that the bare numbers among {@code arguments} take from the rest, if any. */
    static Optional<DType> typeMet(List<Argument> arguments) {
        DType met = Promotion.of(arguments.stream()
                .filter(Term.class::isInstance)
                .map(it -> ((Term) it).dtype())
                .toList());
        if (met != DType.BOOL && arguments.stream().anyMatch(Argument::isComplex)) {
            return Optional.of(met.isComplex() ? met : complexBeside(met));
        }
        boolean integers = arguments.stream()
                .allMatch(it -> !(it instanceof Argument.Bare(var bare)) || bare.isSpelledAsIntegers());
        return met == DType.BOOL ? Optional.empty() : Optional.of(met.isInexact() || integers ? met : DType.FLOAT64);
    }

    private static void requireDigitsKept(BareValues bare, DType defaultDtype) {
        Optional<String> rounded = defaultDtype.isFloat() ? bare.digitsRoundedBy(defaultDtype) : Optional.empty();
        if (rounded.isPresent()) {
            throw new Problem(
                    Code.INVALID_DTYPE,
                    ("%s has no type, and %s would round it. Send {\"dtype\": \"int64\", \"data\": ...} (or uint64), or"
                                    + " set defaultDtype.")
                            .formatted(rounded.get(), defaultDtype));
        }
    }

    /** A term as it is, bare flags as bool, and bare numbers as {@code type}, which must hold those that don't saturate. */
    Term meeting(Argument argument, DType type, Saturation saturation, String field) {
        return switch (argument) {
            case Term term -> term;
            case Argument.Bare(BareValues bare) -> as(bare, bare.isBool() ? DType.BOOL : type, saturation, field);
        };
    }

    /** One bare number as {@code type}, which must hold it. */
    Scalar scalar(BareValues number, DType type, String field) {
        return number.get(0, type, reportOverflow(number, type, Saturation.NONE, field));
    }

    /** Reports a number that a float type can't hold. If the job goes on after that, the number becomes infinite. */
    private Saturation reportOverflow(BareValues bare, DType type, Saturation allowed, String field) {
        if (!type.isFloat()) {
            return allowed;
        }
        bare.overflow(type, allowed).ifPresent(problem -> graph.invalid(problem.inField(field)));
        return Saturation.BOTH;
    }

    private Term as(BareValues bare, DType type, Saturation allowed, String field) {
        if (bare instanceof BareComplex(BareValues real, BareValues imag)) {
            DType part = complexBeside(type).partType();
            return Term.complex(as(real, part, allowed, field), as(imag, part, allowed, field));
        }
        if (type.isComplex()) {
            return as(bare, type.partType(), allowed, field).cast(type);
        }
        Saturation saturation = reportOverflow(bare, type, allowed, field);
        return bare.shape().size() == 1
                ? Term.full(graph, bare.get(0, type, saturation), bare.shape())
                : Term.of(graph, graph.upload(bare, type, saturation));
    }
}
