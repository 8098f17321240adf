package io.warpline.backend.cuda.launch;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.cuda.driver.KernelArguments;
import io.warpline.backend.cuda.driver.TensorMap;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Named values, in the order in which a kernel's source declares them: the arguments of a launch, or the members of a
 * struct among those. It is immutable, and each method that adds a member returns a longer struct.
 *
 * <p>Only the values reach the GPU. {@code SignatureTest} holds the names, the order and the types to the source.
 */
public final class Struct {
    public static final Struct EMPTY = new Struct(null, 1);

    enum Kind {
        POINTER,
        INTEGER,
        FLOAT
    }

    record Word(Kind kind, long bits) {}

    record Array(List<Struct> elements) {}

    record Mapped(Optional<TensorMap> map) {}

    /** @param value a {@code long[]}, a struct, or one of the records above */
    record Member(
            String name,
            Object value,
            int offset,
            int bytes,
            int alignment,
            @Nullable Member previous) {}

    private final @Nullable Member last;
    private final int alignment;

    private Struct(@Nullable Member last, int alignment) {
        this.last = last;
        this.alignment = alignment;
    }

    /** A device address, or 0 for null. */
    public Struct pointer(String name, long address) {
        return add(name, new Word(Kind.POINTER, address), Long.BYTES, Long.BYTES);
    }

    public Struct int32(String name, int value) {
        return add(name, new Word(Kind.INTEGER, value), Integer.BYTES, Integer.BYTES);
    }

    public Struct int64(String name, long value) {
        return add(name, new Word(Kind.INTEGER, value), Long.BYTES, Long.BYTES);
    }

    public Struct float32(String name, float value) {
        return add(name, new Word(Kind.FLOAT, Float.floatToRawIntBits(value)), Float.BYTES, Float.BYTES);
    }

    public Struct float64(String name, double value) {
        return add(name, new Word(Kind.FLOAT, Double.doubleToRawLongBits(value)), Double.BYTES, Double.BYTES);
    }

    /** An array of any rank, in C order. The caller must not change it afterwards. */
    public Struct int64s(String name, long[] values) {
        return add(name, values, values.length * Long.BYTES, Long.BYTES);
    }

    public Struct struct(String name, Struct value) {
        return add(name, value, value.bytes(), value.alignment);
    }

    /** An array of {@code length} structs, which starts with one or more {@code elements} and ends with zeros. */
    public Struct structs(String name, List<Struct> elements, int length) {
        Struct first = elements.getFirst();
        return add(name, new Array(elements), length * first.bytes(), first.alignment);
    }

    /** A map that the driver encodes. It may be empty if the kernel does not read it. */
    public Struct tensorMap(String name, Optional<TensorMap> map) {
        return add(name, new Mapped(map), TensorMap.BYTES, TensorMap.BYTES);
    }

    /** Adds each member of another struct. */
    public Struct include(Struct other) {
        return include("", other);
    }

    /** Adds each member of another struct, with a prefix before its name. */
    public Struct include(String prefix, Struct other) {
        Struct longer = this;
        for (Member member : other.members()) {
            longer = longer.add(prefix + member.name, member.value, member.bytes, member.alignment);
        }
        return longer;
    }

    private Struct add(String name, Object value, int bytes, int ownAlignment) {
        int offset = end(ownAlignment);
        return new Struct(
                new Member(name, value, offset, bytes, ownAlignment, last), Math.max(alignment, ownAlignment));
    }

    /** The first offset after the members that is a multiple of a power of two. */
    private int end(int multiple) {
        return last == null ? 0 : (last.offset + last.bytes + multiple - 1) & -multiple;
    }

    int bytes() {
        return end(alignment);
    }

    List<Member> members() {
        List<Member> members = new ArrayList<>();
        for (Member member = last; member != null; member = member.previous) {
            members.add(member);
        }
        return members.reversed();
    }

    /** Adds each member to {@code arguments} as a parameter of its own. */
    public void writeTo(KernelArguments arguments, BiConsumer<TensorMap, MemorySegment> encoder) {
        for (Member member : members()) {
            MemorySegment parameter = arguments.reserve(member.bytes, member.alignment);
            if (member.value instanceof Mapped(Optional<TensorMap> map)) {
                map.ifPresent(it -> encoder.accept(it, parameter));
            } else {
                write(member, parameter, 0);
            }
        }
    }

    private void writeMembers(MemorySegment to, long at) {
        for (Member member = last; member != null; member = member.previous) {
            write(member, to, at + member.offset);
        }
    }

    private static void write(Member member, MemorySegment to, long at) {
        if (member.value instanceof Word word && member.bytes == Long.BYTES) { // by far the most common
            to.set(JAVA_LONG, at, word.bits);
            return;
        }
        switch (member.value) {
            case Word word -> to.set(JAVA_INT, at, (int) word.bits);
            case long[] values -> MemorySegment.copy(values, 0, to, JAVA_LONG, at, values.length);
            case Struct struct -> struct.writeMembers(to, at);
            case Array(List<Struct> elements) -> {
                to.asSlice(at, member.bytes).fill((byte) 0);
                for (int i = 0; i < elements.size(); i++) {
                    elements.get(i)
                            .writeMembers(to, at + (long) i * elements.get(i).bytes());
                }
            }
            default -> throw new IllegalArgumentException("the tensor map " + member.name + " is inside a struct");
        }
    }
}
