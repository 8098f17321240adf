package io.warpline.memory;

/** The client at the other end of a request, which may be slow, or gone. The web server binds one to each request's thread. */
public interface Peer {
    ScopedValue<Peer> CURRENT = ScopedValue.newInstance();

    /** The peer of work that no client waits for. */
    Peer NONE = new Peer() {
        @Override
        public boolean hasLeft() {
            return false;
        }

        @Override
        public boolean isTransferring() {
            return false;
        }

        @Override
        public void endTransfer() {}
    };

    static Peer current() {
        return CURRENT.orElse(NONE);
    }

    /** Whether the client has closed its connection. Only the request's own thread may ask, once it has read the body. */
    boolean hasLeft();

    /** Whether the request is waiting for the client to send more of its body, or to read more of the reply. */
    boolean isTransferring();

    /** Fails the transfer that the request is waiting for, from any thread. */
    void endTransfer();

    /** Whether {@link #endTransfer} was called, which is done to free memory for another tenant. */
    default boolean wasEndedForMemory() {
        return false;
    }
}
