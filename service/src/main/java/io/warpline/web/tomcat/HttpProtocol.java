package io.warpline.web.tomcat;

import io.warpline.memory.Peer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.coyote.Processor;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SecureNioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.apache.tomcat.util.net.SocketWrapperBase;

/**
 * Tomcat's HTTP/1.1 protocol handler, with two additions. Every read and write is reported to the thread's {@link
 * ClientConnection}, which enforces the minimum transfer rate. A socket without TLS is a {@link BusyPollingChannel}.
 */
public final class HttpProtocol extends Http11NioProtocol {
    private final AtomicInteger freePollers;
    private volatile long minTransferRate = 1;

    public HttpProtocol() {
        this(new AtomicInteger(Runtime.getRuntime().availableProcessors() / 8));
    }

    private HttpProtocol(AtomicInteger freePollers) {
        super(new NioEndpoint() {
            @Override
            protected NioChannel createChannel(SocketBufferHandler buffers) {
                return isSSLEnabled() ? new TlsChannel(buffers, this) : new PlainChannel(buffers, freePollers);
            }
        });
        this.freePollers = freePollers;
    }

    /** The connector's attribute {@code busyPollers}: how many threads may poll at once. */
    public void setBusyPollers(int count) {
        freePollers.set(count);
    }

    void setMinTransferRate(long bytesPerSecond) {
        minTransferRate = bytesPerSecond;
    }

    @Override
    protected Processor createProcessor() {
        return new Http11Processor(this, getAdapter()) {
            // This serves requests, and discards bodies that they leave unread, until it has to wait for a header.
            @Override
            public SocketState service(SocketWrapperBase<?> socket) throws IOException {
                try (var connection =
                        new ClientConnection((NioChannel) socket.getSocket(), minTransferRate, longestPause())) {
                    return ScopedValue.where(Peer.CURRENT, connection).call(() -> super.service(socket));
                }
            }
        };
    }

    private Duration longestPause() {
        return Duration.ofMillis(getConnectionTimeout() > 0 ? getConnectionTimeout() : Integer.MAX_VALUE);
    }

    private static int afterRead(int count) throws IOException {
        if (Peer.current() instanceof ClientConnection connection) {
            connection.afterRead(count);
        }
        return count;
    }

    private static int afterWrite(int count, boolean unfinished) throws IOException {
        if (Peer.current() instanceof ClientConnection connection) {
            connection.afterWrite(count, unfinished);
        }
        return count;
    }

    private static final class PlainChannel extends BusyPollingChannel {
        PlainChannel(SocketBufferHandler buffers, AtomicInteger freePollers) {
            super(buffers, freePollers);
        }

        @Override
        public int read(ByteBuffer into) throws IOException {
            return afterRead(super.read(into));
        }

        @Override
        public int write(ByteBuffer from) throws IOException {
            return afterWrite(super.write(from), from.hasRemaining());
        }
    }

    private static final class TlsChannel extends SecureNioChannel {
        TlsChannel(SocketBufferHandler buffers, NioEndpoint endpoint) {
            super(buffers, endpoint);
        }

        @Override
        public int read(ByteBuffer into) throws IOException {
            return afterRead(super.read(into));
        }

        @Override
        public int write(ByteBuffer from) throws IOException {
            return afterWrite(super.write(from), from.hasRemaining() || getOutboundRemaining() > 0);
        }
    }
}
