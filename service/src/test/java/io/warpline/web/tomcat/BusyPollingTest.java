package io.warpline.web.tomcat;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Connection;
import io.warpline.web.Service;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

/** Polling, on a channel with a fake clock, and in a service that is told to poll. */
class BusyPollingTest {
    private static final String HEAD = """
            POST /v1/ops/abs?format=raw HTTP/1.1
            Host: localhost
            Warpline-Dtype: int8
            Warpline-Shape: 2
            Content-Length: 2

            """;

    /** Each look at its clock takes 10 microseconds, and the client sends a byte when that is due. */
    private static final class ScriptedChannel extends BusyPollingChannel {
        private final SocketChannel client;
        private long micros;
        private long dueAt = Long.MAX_VALUE;

        ScriptedChannel(SocketChannel client, SocketChannel server, AtomicInteger freePollers) throws IOException {
            super(new SocketBufferHandler(1, 1, false), freePollers);
            this.client = client;
            server.configureBlocking(false);
            reset(server, null);
        }

        @Override
        long now() {
            micros += 10;
            if (micros >= dueAt) {
                dueAt = Long.MAX_VALUE;
                try {
                    client.write(ByteBuffer.allocate(1));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return micros * 1000;
        }

        /** Whether one read gets a byte that is sent this long after it began, which only polling can. */
        boolean catchesAByteAfter(long pauseMicros) throws IOException {
            dueAt = micros + pauseMicros;
            if (read(ByteBuffer.allocate(1)) == 1) {
                return true;
            }
            while (read(ByteBuffer.allocate(1)) == 0) {
                now();
            }
            return false;
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 100, 100, true", "1, 100, 300, false", "1, 1000, 100, false", "0, 100, 100, false"})
    void aReadPollsBrieflyAfterAShortPauseIfAPollerIsFree(
            int pollers, long lastPause, long pause, boolean caught, @TempDir Path folder) throws IOException {
        var address = UnixDomainSocketAddress.of(folder.resolve("socket"));
        var freePollers = new AtomicInteger(pollers);
        try (var listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                var client = SocketChannel.open(address);
                var server = listener.accept()) {
            var channel = new ScriptedChannel(client, server, freePollers);
            assertThat(channel.catchesAByteAfter(lastPause)).isFalse();
            assertThat(channel.catchesAByteAfter(pause)).isEqualTo(caught);
            assertThat(freePollers).hasValue(pollers);
        }
    }

    @Test
    void bytesArriveWhetherTheyComeDuringAPollOrAfterIt() throws IOException {
        var random = new Random(1);
        try (var service = Service.start("--warpline.tomcat.connector.busyPollers=1")) {
            for (int client = 0; client < 3; client++) {
                try (var connection = new Connection(service)) {
                    for (byte value = 0; value < 40; value++) {
                        connection.write(HEAD).write(new byte[] {(byte) -value});
                        LockSupport.parkNanos(random.nextInt(400_000));
                        assertThat(connection.write(new byte[] {-1}).read().body())
                                .containsExactly(value, 1);
                    }
                    assertThat(openChannels(service)).hasAtLeastOneElementOfType(BusyPollingChannel.class);
                    assertThat(connection.write(HEAD).stopWriting().read().status())
                            .isEqualTo(400);
                }
            }
        }
    }

    private static List<NioChannel> openChannels(Service service) {
        var server = (TomcatWebServer) ((WebServerApplicationContext) service.beans()).getWebServer();
        NioEndpoint endpoint = ReflectionTestUtils.invokeMethod(
                server.getTomcat().getConnector().getProtocolHandler(), "getEndpoint");
        return endpoint.getConnections().stream()
                .map(SocketWrapperBase::getSocket)
                .toList();
    }
}
