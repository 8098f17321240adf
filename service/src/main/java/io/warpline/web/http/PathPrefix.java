package io.warpline.web.http;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.Collections;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The path under which a client reaches the service, which starts every link in a reply.
 *
 * <p>Spring's {@code ForwardedHeaderFilter} is not used, since it also trusts {@code X-Forwarded-Host}, with which any
 * page could pass {@code BrowserGuard}'s check of the host. A prefix needs no trust: it changes only the links in the
 * reply to whoever sent it.
 */
public final class PathPrefix {
    private static final String HEADER = "X-Forwarded-Prefix";

    /** Characters that could end a path in a header, an HTML attribute or YAML. */
    private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9._~%:@=+-]");

    /** A browser would resolve these away, so that two slashes could come to open a link, and name another host. */
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)(\\.|%2e){0,2}");

    private PathPrefix() {}

    /** Empty, or a path such as {@code /gpu}. Each proxy in a chain may have added its own, after a comma. */
    public static String of(HttpServletRequest request) {
        String forwarded = Collections.list(request.getHeaders(HEADER)).stream()
                .flatMap(header -> Arrays.stream(header.split("[,/]", -1)))
                .map(String::strip)
                .filter(segment -> !DOT_SEGMENT.matcher(segment).matches())
                .map(segment -> "/" + escaped(segment))
                .collect(Collectors.joining());
        return forwarded + request.getContextPath();
    }

    /** Tomcat gives each byte of a header as one character. */
    private static String escaped(String segment) {
        return UNSAFE.matcher(segment)
                .replaceAll(unsafe -> "%%%02X".formatted((int) unsafe.group().charAt(0)));
    }
}
