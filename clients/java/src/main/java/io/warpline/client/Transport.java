package io.warpline.client;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Sends requests to one service.
 *
 * @param headers is asked for more headers for each request, on the thread that makes the request
 * @param timeout the deadline of a request that has no timeout of its own
 * @param hasAnswered whether this address has ever answered
 */
record Transport(
        HttpClient http,
        String url,
        Supplier<Map<String, String>> headers,
        int retries,
        Duration timeout,
        AtomicBoolean hasAnswered) {
    /** The client waits this much longer than a request's own timeout, so that the service's answer comes first. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    Transport withTimeout(Duration timeout) {
        return new Transport(http, url, headers, retries, timeout, hasAnswered);
    }

    <T> T send(Request request, Reply.Reader<T> reader) {
        return await(sendAsync(request, reader));
    }

    /** Cancelling the future closes the request's connection. */
    <T> CompletableFuture<T> sendAsync(Request request, Reply.Reader<T> reader) {
        Deadline deadline = new Deadline(
                request.timeout() == null ? timeout : request.timeout().plus(GRACE));
        BodyPublisher content = publisher(request.body().chunks(), deadline);
        HttpRequest.Builder built =
                HttpRequest.newBuilder(URI.create(url + request.path())).method(request.method(), content);
        built.setHeader("Warpline-Safetensors", "C128"); // Wire reads complex128, which the format itself lacks.
        headers.get().forEach(built::setHeader);
        request.headers().forEach(built::setHeader);
        return new Exchange<>(this, request, built.build(), deadline, reader).start();
    }

    /** Sends the chunks as one stream, so that small ones together renew the deadline. {@code ofByteArrays} would copy each whole. */
    private static BodyPublisher publisher(List<byte[]> chunks, Deadline deadline) {
        long length = chunks.stream().mapToLong(chunk -> chunk.length).sum();
        Supplier<InputStream> bytes = () -> deadline.renewedBy(new SequenceInputStream(Collections.enumeration(
                chunks.stream().map(ByteArrayInputStream::new).toList())));
        return length == 0
                ? BodyPublishers.noBody()
                : BodyPublishers.fromPublisher(BodyPublishers.ofInputStream(bytes), length);
    }

    /** Waits for a call, and throws what it failed with. An interrupt cancels the call. */
    static <T> T await(CompletableFuture<T> call) {
        try {
            return call.get();
        } catch (InterruptedException e) {
            call.cancel(true);
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new InterruptedIOException("interrupted while waiting for Warpline"));
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof Error error) {
                throw error;
            }
            if (failed.getCause() instanceof RuntimeException thrown) {
                // It was made on another thread, and its trace should show the caller's line.
                thrown.fillInStackTrace();
                throw thrown;
            }
            throw new IllegalStateException(failed);
        }
    }
}
