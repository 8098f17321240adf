package io.warpline.format.table.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.Inflation;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TypedTable;
import io.warpline.format.table.TypedTable.Other;
import io.warpline.tensor.DType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.apache.arrow.flatbuf.UnionMode;
import org.jspecify.annotations.Nullable;

/** Finds a table's columns in an Arrow schema, and where each one's nodes and buffers begin in a record batch. */
final class ArrowSchema {
    /**
     * What the columns before one take of a record batch's lists.
     *
     * @param views how many of them are views, which have further buffers, as many as each batch says
     */
    record Place(int node, int buffer, int views) {}

    private final List<ArrowFile.Batch> batches;
    private final BodyBudget budget;
    private Place next = new Place(0, 0, 0);

    ArrowSchema(List<ArrowFile.Batch> batches, BodyBudget budget) {
        this.batches = batches;
        this.budget = budget;
    }

    List<TypedTable.Field> fields(Schema schema) {
        TableOptions.requireColumnCount(schema.fieldsLength());
        List<TypedTable.Field> fields = new ArrayList<>();
        for (int i = 0; i < schema.fieldsLength(); i++) {
            Field field = schema.fields(i);
            fields.add(column(field));
            passOver(field);
        }
        for (ArrowFile.Batch batch : batches) {
            TypedTable.require(batch.header().nodesLength() == next.node, "a record batch does not match its schema");
        }
        if (batches.stream().anyMatch(batch -> batch.header().compression() != null)) {
            budget.allocator().useHeap(Inflation.heapBytes(Inflation.Codec.ZSTD));
        }
        return fields;
    }

    private TypedTable.Field column(Field field) {
        String name = name(field);
        boolean list = field.dictionary() == null
                && (field.typeType() == Type.List
                        || field.typeType() == Type.LargeList
                        || field.typeType() == Type.FixedSizeList);
        Field element = list ? field.children(0) : field;
        DType dtype = element.dictionary() == null ? dtype(element) : null;
        return dtype == null
                ? new Other(name, (list ? "lists of " : "") + holds(element))
                : new ArrowColumn(name, dtype, list ? field : null, element, next, batches, budget);
    }

    /** The library would allocate a name's stated length unchecked. A view of its bytes is checked. */
    private String name(Field field) {
        ByteBuffer bytes = field.nameAsByteBuffer();
        budget.allocator().useHeap(bytes == null ? 0 : 2L * bytes.remaining());
        String name = bytes == null ? "" : UTF_8.decode(bytes).toString();
        budget.spendName(name);
        return name;
    }

    private static @Nullable DType dtype(Field field) {
        return switch (field.typeType()) {
            case Type.Bool -> DType.BOOL;
            case Type.Null, Type.Decimal -> DType.FLOAT64;
            case Type.Int -> {
                Int integer = (Int) field.type(new Int());
                yield DType.named((integer.isSigned() ? "int" : "uint") + integer.bitWidth());
            }
            case Type.FloatingPoint ->
                switch (((FloatingPoint) field.type(new FloatingPoint())).precision()) {
                    case Precision.HALF -> DType.FLOAT16;
                    case Precision.SINGLE -> DType.FLOAT32;
                    case Precision.DOUBLE -> DType.FLOAT64;
                    default -> null;
                };
            default -> null;
        };
    }

    private static String holds(Field field) {
        if (field.dictionary() != null) {
            return "categories";
        }
        return switch (field.typeType()) {
            case Type.Utf8, Type.LargeUtf8, Type.Utf8View -> "text";
            case Type.Binary, Type.LargeBinary, Type.BinaryView, Type.FixedSizeBinary -> "bytes";
            case Type.Date, Type.Time, Type.Timestamp, Type.Interval, Type.Duration -> "dates or times";
            case Type.List, Type.LargeList, Type.FixedSizeList -> "lists";
            case Type.ListView, Type.LargeListView -> "list views";
            case Type.RunEndEncoded -> "run-end encoded values";
            default -> "structs, maps or unions";
        };
    }

    private void passOver(Field field) {
        // Fields may share their children, so a small schema can describe a huge tree.
        TableOptions.requireColumnCount(next.node / 4);
        boolean encoded = field.dictionary() != null;
        boolean view = !encoded && (field.typeType() == Type.Utf8View || field.typeType() == Type.BinaryView);
        next = new Place(next.node + 1, next.buffer + (encoded ? 2 : buffers(field)), next.views + (view ? 1 : 0));
        for (int i = 0; !encoded && i < field.childrenLength(); i++) {
            passOver(field.children(i));
        }
    }

    /** The buffers of a type's own layout, its bitmap of validity included. */
    private static int buffers(Field field) {
        return switch (field.typeType()) {
            case Type.Null, Type.RunEndEncoded -> 0;
            case Type.Struct_, Type.FixedSizeList -> 1;
            case Type.Union -> ((Union) field.type(new Union())).mode() == UnionMode.Dense ? 2 : 1;
            case Type.Utf8, Type.LargeUtf8, Type.Binary, Type.LargeBinary, Type.ListView, Type.LargeListView -> 3;
            default -> {
                TypedTable.require(
                        field.typeType() > Type.NONE && field.typeType() < Type.names.length, "a type is unknown");
                yield 2;
            }
        };
    }
}
