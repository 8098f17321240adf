package io.warpline;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Collects what Warpline logs in this process until it is closed, each line as its message and then its fields. */
public final class LogLines extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.warpline");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public LogLines() {
        start();
        logger.setLevel(Level.INFO);
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage()
                + Stream.ofNullable(event.getKeyValuePairs())
                        .flatMap(List::stream)
                        .map(field -> " " + field.key + "=" + field.value)
                        .collect(joining()));
    }

    public List<String> all() {
        return lines;
    }

    /** The lines that hold some text, once there are so many. A line is written after the reply is sent. */
    public List<String> with(String text, int count) {
        return await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .until(() -> lines.stream().filter(line -> line.contains(text)).toList(), it -> it.size() >= count);
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
