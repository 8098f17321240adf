package io.warpline.web.tomcat;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Connection;
import io.warpline.web.Service;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A small machine polls on no thread unless it is told to. */
class BusyPollingTest {
    private static final String HEAD = """
            POST /v1/ops/abs?format=raw HTTP/1.1
            Host: localhost
            Warpline-Dtype: int8
            Warpline-Shape: 2
            Content-Length: 2

            """;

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
                    assertThat(connection.write(HEAD).stopWriting().read().status())
                            .isEqualTo(400);
                }
            }
        }
    }
}
