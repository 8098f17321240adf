package io.warpline.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DatabaseContactTest {
    private long seconds;
    private final DatabaseContact contact = new DatabaseContact(
            Duration.ofSeconds(30), () -> Duration.ofSeconds(seconds).toNanos());

    private void serveFor(int time) {
        for (int second = 0; second < time; second++) {
            seconds++;
            contact.confirm();
        }
    }

    @Test
    void noJobIsTakenForDeadUntilALeaseAfterTheStartOrAnOutage() {
        serveFor(29);
        assertThat(contact.hasLastedALease()).isFalse();
        serveFor(1);
        assertThat(contact.hasLastedALease()).isTrue();

        seconds += 31;
        assertThat(contact.hasLastedALease())
                .as("before the first answer after the outage")
                .isFalse();
        serveFor(30);
        assertThat(contact.hasLastedALease()).isFalse();
        serveFor(1);
        assertThat(contact.hasLastedALease()).isTrue();
    }
}
