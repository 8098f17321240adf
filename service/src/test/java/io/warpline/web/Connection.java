package io.warpline.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A bare socket to a test's service, for requests that an HTTP library would not send. */
public final class Connection implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    public Connection(Service service) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), service.port());
        socket.setSoTimeout(20_000);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** Sends text, with CRLF for each line end. */
    public Connection write(String text) throws IOException {
        return write(text.replace("\n", "\r\n").getBytes(ISO_8859_1));
    }

    public Connection write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    public Connection stopWriting() throws IOException {
        socket.shutdownOutput();
        return this;
    }

    public boolean hasReplyBegun() throws IOException {
        return in.available() > 0;
    }

    /** Reads a reply that has a Content-Length or no body. */
    public Reply read() throws IOException {
        int status = Integer.parseInt(line().split(" ", -1)[1]);
        Map<String, List<String>> fields = new HashMap<>();
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] field = line.split(": ", 2);
            fields.put(field[0], List.of(field[1]));
        }
        var headers = HttpHeaders.of(fields, (_, _) -> true);
        return new Reply(status, headers, in.readNBytes((int)
                headers.firstValueAsLong("Content-Length").orElse(0)));
    }

    private String line() throws IOException {
        var line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new IOException("the connection ended after: " + line);
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
