package io.warpline.format.table.parquet;

import static org.apache.parquet.format.FieldRepetitionType.OPTIONAL;
import static org.apache.parquet.format.FieldRepetitionType.REPEATED;

import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TypedTable;
import io.warpline.format.table.TypedTable.Field;
import io.warpline.format.table.TypedTable.Other;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Finds a table's columns in a Parquet schema, which is a tree that is listed depth first. */
@SuppressWarnings("NullAway") // Any Thrift field may be null. TypedTable.decoding reports a missing one as damage.
final class ParquetSchema {
    private static final int MAX_DECIMAL_BYTES = 32;

    private ParquetSchema() {}

    /** @param numeric makes the field of a numeric column with this name */
    static List<Field> fields(List<SchemaElement> schema, BiFunction<String, Leaf, Field> numeric) {
        int columns = schema.getFirst().getNum_children();
        TableOptions.requireColumnCount(columns);
        List<Field> fields = new ArrayList<>();
        int next = 1;
        int leaves = 0;
        while (fields.size() < columns) {
            int first = next;
            int firstLeaf = leaves;
            for (long open = 1; open > 0; next++) {
                SchemaElement element = schema.get(next);
                TypedTable.require(element.getNum_children() >= 0, "its schema is not a tree");
                open += element.getNum_children() - 1L;
                leaves += element.getNum_children() == 0 && element.isSetType() ? 1 : 0;
            }
            List<SchemaElement> path = schema.subList(first, next);
            fields.add(
                    leaves - firstLeaf == 1 && isValueOrList(path)
                            ? field(path, firstLeaf, numeric)
                            : new Other(path.getFirst().getName(), "structs, maps or nested lists"));
        }
        return fields;
    }

    /** A list has a repeated group around its element. Older writers repeat the element itself. */
    private static boolean isValueOrList(List<SchemaElement> path) {
        SchemaElement top = path.getFirst();
        boolean list = top.getConverted_type() == ConvertedType.LIST
                || (top.isSetLogicalType() && top.getLogicalType().isSetLIST());
        return path.size() == 1
                || (list
                        && path.size() <= 3
                        && path.get(1).getRepetition_type() == REPEATED
                        && path.stream()
                                        .filter(element -> element.getRepetition_type() == REPEATED)
                                        .count()
                                == 1);
    }

    private static Field field(List<SchemaElement> path, int index, BiFunction<String, Leaf, Field> numeric) {
        int present = 0;
        int inList = 0;
        for (SchemaElement element : path) {
            present += element.getRepetition_type() == OPTIONAL || element.getRepetition_type() == REPEATED ? 1 : 0;
            inList = element.getRepetition_type() == REPEATED ? present : inList;
        }
        String name = path.getFirst().getName();
        SchemaElement value = path.getLast();
        Integer scale = scale(value);
        DType dtype = scale == null ? dtype(value) : DType.FLOAT64;
        if (dtype == null) {
            return new Other(name, (inList > 0 ? "lists of " : "") + holds(value));
        }
        int length = switch (value.getType()) {
            case INT32, FLOAT -> Integer.BYTES;
            case INT64, DOUBLE -> Long.BYTES;
            case FIXED_LEN_BYTE_ARRAY -> value.getType_length();
            case BOOLEAN, INT96, BYTE_ARRAY -> 1;
        };
        TypedTable.require(length > 0 && length <= MAX_DECIMAL_BYTES, "a type's length is out of range");
        return numeric.apply(name, new Leaf(index, value.getType(), length, dtype, scale, present, inList));
    }

    private static @Nullable Integer scale(SchemaElement value) {
        if (value.getType() != Type.INT32
                && value.getType() != Type.INT64
                && value.getType() != Type.FIXED_LEN_BYTE_ARRAY) {
            return null;
        }
        if (value.isSetLogicalType() && value.getLogicalType().isSetDECIMAL()) {
            return value.getLogicalType().getDECIMAL().getScale();
        }
        return value.getConverted_type() == ConvertedType.DECIMAL ? value.getScale() : null;
    }

    /** Newer files annotate a type with a logical type, and older ones with a converted type. */
    private static @Nullable DType dtype(SchemaElement value) {
        LogicalType logical = value.getLogicalType();
        if (logical != null) {
            if (logical.isSetINTEGER() && isInteger(value)) {
                IntType integer = logical.getINTEGER();
                return DType.named((integer.isIsSigned() ? "int" : "uint") + integer.getBitWidth());
            }
            if (logical.isSetFLOAT16() && value.getType() == Type.FIXED_LEN_BYTE_ARRAY && value.getType_length() == 2) {
                return DType.FLOAT16;
            }
            // A column of nulls alone has no type of its own.
            return logical.isSetUNKNOWN() && isInteger(value) ? DType.INT32 : null;
        }
        if (value.isSetConverted_type()) {
            return !isInteger(value)
                    ? null
                    : switch (value.getConverted_type()) {
                        case INT_8 -> DType.INT8;
                        case INT_16 -> DType.INT16;
                        case INT_32 -> DType.INT32;
                        case INT_64 -> DType.INT64;
                        case UINT_8 -> DType.UINT8;
                        case UINT_16 -> DType.UINT16;
                        case UINT_32 -> DType.UINT32;
                        case UINT_64 -> DType.UINT64;
                        default -> null;
                    };
        }
        return switch (value.getType()) {
            case BOOLEAN -> DType.BOOL;
            case INT32 -> DType.INT32;
            case INT64 -> DType.INT64;
            case FLOAT -> DType.FLOAT32;
            case DOUBLE -> DType.FLOAT64;
            case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> null;
        };
    }

    private static boolean isInteger(SchemaElement value) {
        return value.getType() == Type.INT32 || value.getType() == Type.INT64;
    }

    private static String holds(SchemaElement value) {
        if (value.getConverted_type() == ConvertedType.DECIMAL) {
            return "decimals of no fixed length";
        }
        return isInteger(value) || value.getType() == Type.INT96 ? "dates or times" : "text";
    }
}
