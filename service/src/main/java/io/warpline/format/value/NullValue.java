package io.warpline.format.value;

/** JSON's {@code null}. */
public enum NullValue implements Value {
    INSTANCE;

    @Override
    public String description() {
        return "null";
    }

    @Override
    public boolean isNull() {
        return true;
    }
}
