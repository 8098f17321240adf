package io.warpline.op.catalogue.complex;

import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.OperandField;
import io.warpline.op.Term;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Lowers a call that has a complex operand or type, often by calling the op's real lowering on parts. */
@FunctionalInterface
interface ComplexLowering {
    /** For an op whose real lowering uses only what a complex {@link Term} can do too. */
    ComplexLowering UNCHANGED = (call, real) -> real.lowering().apply(call);

    List<Term> lower(OpCall call, Op real);

    /** The first output of an op's lowering. */
    static Term result(Op op, OpCall call) {
        return op.lowering().apply(call).getFirst();
    }

    /**
     * For an op that is linear in some operands, or only moves their elements. It runs on their real parts and on their
     * imaginary parts, and its first output is made of the two. Any others must not depend on those operands.
     */
    static ComplexLowering partByPart(OperandField... fields) {
        return (call, real) -> {
            OperandField[] given = Arrays.stream(fields).filter(call::has).toArray(OperandField[]::new);
            List<Term> operands = call.promoted(given);
            OpCall onReal = call;
            OpCall onImag = call;
            for (int i = 0; i < given.length; i++) {
                onReal = onReal.with(given[i], operands.get(i).real());
                onImag = onImag.with(given[i], operands.get(i).imag());
            }
            List<Term> outputs = new ArrayList<>(real.lowering().apply(onReal));
            outputs.set(0, Term.complex(outputs.getFirst(), result(real, onImag)));
            return outputs;
        };
    }
}
