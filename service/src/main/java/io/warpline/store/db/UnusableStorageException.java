package io.warpline.store.db;

/** A data folder, database or bucket that must not be used as it is. */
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
