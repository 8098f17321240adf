package io.warpline.client;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpHeaders;

/** A reply with a status of success, whose body has not been read yet. */
record Reply(HttpHeaders headers, InputStream body) {
    interface Reader<T> {
        T read(Reply reply) throws IOException;
    }
}
