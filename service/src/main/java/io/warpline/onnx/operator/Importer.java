package io.warpline.onnx.operator;

import io.warpline.op.Term;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * How one ONNX operator becomes ordinary ops. The same lowering serves a node that runs on a device and one that is folded.
 *
 * @param name as {@link ModelFile.NodeDef#qualifiedName} gives it
 * @param attributes all that the lowering obeys, or can rightly ignore. A node that has any other is refused.
 * @param maxInputs a node that has more is refused
 * @param typeOnlyInput an input of which only the type and the shape are read, or -1
 * @param note what the table of operators says of its limits
 * @param lowering gives a term for each output up to the last that the node wants
 */
public record Importer(
        String name,
        Set<String> attributes,
        int maxInputs,
        int typeOnlyInput,
        String note,
        Function<Node, List<Term>> lowering) {

    /** For an operator that takes any number of inputs. */
    public static final int MANY = 4096;

    public static Builder operator(String name, int maxInputs, String... attributes) {
        return new Builder(name, maxInputs, Set.of(attributes), -1, "");
    }

    public record Builder(String name, int maxInputs, Set<String> attributes, int typeOnlyInput, String note) {
        public Builder readsOnlyTypeOf(int input) {
            return new Builder(name, maxInputs, attributes, input, note);
        }

        public Builder withNote(String text) {
            return new Builder(name, maxInputs, attributes, typeOnlyInput, text);
        }

        public Importer lowersTo(Function<Node, Term> lowering) {
            return lowersToAll(lowering.andThen(List::of));
        }

        public Importer lowersToAll(Function<Node, List<Term>> lowering) {
            return new Importer(name, attributes, maxInputs, typeOnlyInput, note, lowering);
        }
    }
}
