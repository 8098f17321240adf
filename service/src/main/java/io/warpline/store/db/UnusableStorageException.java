package io.warpline.store.db;

/** Thrown when a data folder, database or bucket must not be used. It says what is wrong, and what to do. */
public final class UnusableStorageException extends RuntimeException {
    private final String fault;
    private final String remedy;

    public UnusableStorageException(String fault, String remedy) {
        super(fault + " " + remedy);
        this.fault = fault;
        this.remedy = remedy;
    }

    public String fault() {
        return fault;
    }

    public String remedy() {
        return remedy;
    }
}
