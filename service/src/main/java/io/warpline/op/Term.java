package io.warpline.op;

import io.warpline.primitive.Buffer;
import io.warpline.primitive.Elementwise;
import io.warpline.primitive.Expr;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Operator;
import io.warpline.primitive.Reduce;
import io.warpline.primitive.View;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A lazy tensor, which lowerings compute with. Arithmetic on terms only builds an expression, and a primitive is
 * emitted when the values are needed in memory. This is how elementwise steps are fused.
 */
public final class Term implements Argument {
    /** The most step ids that a chain of views carries. Without a limit, each kernel would list every step. */
    private static final int MAX_VIEW_STEPS = 16;

    private final Emitter graph;
    private final Expr formula;
    private final Shape shape;
    /** The steps whose work is in the formula. */
    private final Set<String> steps;

    private Term(Emitter graph, Expr formula, Shape shape, Set<String> steps) {
        this.graph = graph;
        this.formula = formula;
        this.shape = shape;
        this.steps = steps;
    }

    public static Term of(Emitter graph, View view) {
        return new Term(graph, new Expr.Load(view), view.shape(), Set.of());
    }

    public static Term of(Emitter graph, Expr formula, Shape shape) {
        return new Term(graph, formula, shape, graph.currentSteps());
    }

    /** A tensor with one value everywhere, which takes no memory. */
    public static Term full(Emitter graph, DType type, double value, Shape shape) {
        return full(graph, Scalar.of(type, value), shape);
    }

    public static Term full(Emitter graph, Scalar value, Shape shape) {
        return of(graph, new Expr.Constant(value), shape);
    }

    public DType dtype() {
        return formula.dtype();
    }

    public Shape shape() {
        return shape;
    }

    public Expr formula() {
        return formula;
    }

    /** The same value everywhere, with this term's type and shape. */
    public Term filled(double value) {
        return full(graph, dtype(), value, shape);
    }

    /** An unchecked conversion. One that a client asks for goes through {@link Conversions#checked}. */
    public Term cast(DType type) {
        return type == dtype() ? this : combine(Operator.CAST, type, List.of(this));
    }

    /** Applies an operator to this and {@code others}, which have its type and broadcast with it. */
    public Term apply(Operator operator, Term... others) {
        List<Term> arguments = new ArrayList<>(List.of(this));
        arguments.addAll(Arrays.asList(others));
        DType result = switch (operator) {
            case EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, IS_NAN -> DType.BOOL;
            default -> arguments.getLast().dtype();
        };
        return combine(operator, result, arguments);
    }

    public Term apply(Operator operator, double other) {
        return apply(operator, filled(other));
    }

    public Term plus(Term other) {
        return apply(Operator.ADD, other);
    }

    public Term plus(double other) {
        return apply(Operator.ADD, other);
    }

    public Term minus(Term other) {
        return apply(Operator.SUBTRACT, other);
    }

    public Term minus(double other) {
        return apply(Operator.SUBTRACT, other);
    }

    public Term times(Term other) {
        return apply(Operator.MULTIPLY, other);
    }

    public Term times(double other) {
        return apply(Operator.MULTIPLY, other);
    }

    public Term dividedBy(Term other) {
        return apply(Operator.DIVIDE, other);
    }

    public Term less(Term other) {
        return apply(Operator.LESS, other);
    }

    public Term less(double other) {
        return apply(Operator.LESS, other);
    }

    public Term equalTo(double other) {
        return apply(Operator.EQUAL, other);
    }

    public Term abs() {
        return apply(Operator.ABS);
    }

    public Term sqrt() {
        return apply(Operator.SQRT);
    }

    /** Chooses each element by a bool condition, as NumPy's {@code where} does. */
    public static Term where(Term condition, Term ifTrue, Term ifFalse) {
        return condition.apply(Operator.SELECT, ifTrue, ifFalse);
    }

    /** Applies a checked operator, which sets {@code flag} if any element has no answer. */
    public Term checked(Operator operator, DType result, Buffer flag, Term... others) {
        List<Term> arguments = new ArrayList<>(List.of(this));
        arguments.addAll(Arrays.asList(others));
        arguments.add(of(graph, new Expr.Flag(flag), Shape.SCALAR));
        return combine(operator, result, arguments);
    }

    private Term combine(Operator operator, DType result, List<Term> arguments) {
        Shape common = arguments.stream().map(Term::shape).reduce(shape, Shapes::broadcast);
        List<Term> parts = new ArrayList<>(arguments);
        while (true) {
            List<Term> broadcast =
                    parts.stream().map(it -> it.broadcast(common)).toList();
            Expr combined = new Expr.Apply(
                    operator, result, broadcast.stream().map(Term::formula).toList());
            if (fitsOneKernel(combined)) {
                return derived(combined, common, broadcast);
            }
            Term largest = parts.stream()
                    .max(Comparator.comparingLong(it -> it.formula.nodes().count()))
                    .orElseThrow();
            Term computed = largest.computed();
            parts.replaceAll(
                    it -> it.formula.equals(largest.formula) && it.shape.equals(largest.shape) ? computed : it);
        }
    }

    private static boolean fitsOneKernel(Expr formula) {
        List<Expr> nodes = formula.nodes().toList();
        return nodes.size() <= Expr.MAX_LAYOUTS
                || (nodes.size() <= Expr.MAX_NODES
                        && nodes.stream()
                                        .filter(it -> it instanceof Expr.Load || it instanceof Expr.Position)
                                        .distinct()
                                        .count()
                                <= Expr.MAX_LAYOUTS);
    }

    private Term derived(Expr newFormula, Shape newShape, List<Term> sources) {
        Set<String> all = new HashSet<>();
        sources.forEach(source -> all.addAll(source.steps));
        all.addAll(graph.currentSteps());
        return new Term(graph, newFormula, newShape, all);
    }

    /** Broadcasts to a shape. Arithmetic is computed first, so that it is not repeated for each copy. */
    public Term broadcast(Shape target) {
        if (target.equals(shape)) {
            return this;
        }
        Term source = target.size() > shape.size() ? reusable() : this;
        return new Term(graph, source.formula.mapLayouts(it -> it.broadcast(target)), target, source.steps);
    }

    /** The same memory seen another way: sliced, say, or transposed. */
    public Term rearrange(UnaryOperator<Layout> change) {
        Term source = computed();
        View view = source.view();
        Layout layout = change.apply(view.layout());
        return derived(
                new Expr.Load(view.with(layout)),
                layout.shape(),
                source.steps.size() < MAX_VIEW_STEPS ? List.of(source) : List.of());
    }

    public Term reshape(Shape target) {
        Term source = computed();
        if (source.view().layout().reshape(target).isEmpty()) {
            source = source.copy();
        }
        return source.rearrange(layout -> layout.reshape(target).orElseThrow());
    }

    /**
     * Folds the given axes, in ascending order, away. If they hold no elements, the result is 0.
     *
     * @param resultShape the shape of the other axes, with or without 1s for the folded ones
     */
    public Term fold(Reduce.Fold fold, int[] axes, Shape resultShape) {
        boolean givesIndex = fold == Reduce.Fold.ARGMIN || fold == Reduce.Fold.ARGMAX;
        return fold(fold, axes, 0, givesIndex ? DType.INT64 : dtype(), resultShape);
    }

    /** The same, with a variance's {@link Reduce#correction} and a result of any type that the fold allows. */
    Term fold(Reduce.Fold fold, int[] axes, double correction, DType type, Shape resultShape) {
        if (shape.size() == 0) {
            return full(graph, type, 0, resultShape);
        }
        int[] kept = IntStream.range(0, shape.rank())
                .filter(axis -> Arrays.binarySearch(axes, axis) < 0)
                .toArray();
        int[] order = IntStream.concat(Arrays.stream(kept), Arrays.stream(axes)).toArray();
        Shape ordered = Layout.dense(shape).permute(order).shape();
        Term source = derived(formula.mapLayouts(it -> it.permute(order)), ordered, List.of(this));
        View output = graph.allocate(type, ordered.axes(0, kept.length));
        graph.emit(new Reduce(fold, source.formula, ordered, kept.length, correction, output), source.steps);
        return of(graph, output.with(Layout.dense(resultShape)));
    }

    /** The same values, cheap to read more than once. */
    public Term reusable() {
        Expr core = formula instanceof Expr.Apply apply
                        && (apply.operator() == Operator.CAST || apply.operator() == Operator.CHECKED_CAST)
                ? apply.arguments().getFirst()
                : formula;
        return core instanceof Expr.Apply ? computed() : this;
    }

    /** The same values in memory, in any layout. */
    public Term computed() {
        return formula instanceof Expr.Load ? this : of(graph, view());
    }

    /** The same values in a new dense tensor. */
    public Term copy() {
        View output = graph.allocate(dtype(), shape);
        writeTo(output);
        return of(graph, output);
    }

    public void writeTo(View output) {
        if (shape.size() > 0) {
            graph.emit(new Elementwise(formula, output), steps.isEmpty() ? graph.currentSteps() : steps);
        }
    }

    /** Where the values are, computing them if need be. */
    public View view() {
        return formula instanceof Expr.Load(View view) ? view : graph.once(formula, shape, () -> copy().view());
    }

    /** As {@link #contiguous()}, under another shape of the same size. */
    public View contiguous(Shape other) {
        View view = contiguous();
        return view.with(view.layout().reshape(other).orElseThrow());
    }

    /** Where the values are, in C order with no gaps. */
    public View contiguous() {
        return formula instanceof Expr.Load(View view) && view.layout().isContiguous() ? view : copy().view();
    }
}
