package io.warpline.web.access;

import io.warpline.memory.Peer;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.ProblemDocument;
import io.warpline.web.http.Tenants;
import io.warpline.web.tomcat.ClientConnection;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.springframework.http.HttpHeaders;

/**
 * A filter that keeps one tenant's slow clients and long polls from taking every Tomcat thread. A tenant may hold a
 * fixed multiple of the threads that are still free, so some are always left. Callers with no key count as one tenant.
 */
final class TenantThreadLimit extends HttpFilter {
    private static final int HELD_FOR_EACH_FREE = 4;

    private final int threads;
    private final BooleanSupplier shared;
    private final AtomicInteger busy = new AtomicInteger();
    private final Map<String, AtomicInteger> byTenant = new ConcurrentHashMap<>();

    /** @param shared whether there are several tenants; an only one may have every thread */
    TenantThreadLimit(int threads, BooleanSupplier shared) {
        this.threads = threads;
        this.shared = shared;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (shared.getAsBoolean()
                && Peer.current() instanceof ClientConnection connection
                && !admit(request, connection)) {
            // Tomcat would otherwise keep the thread to discard the body.
            connection.stopWaiting();
            response.setHeader(HttpHeaders.CONNECTION, "close");
            if (!AccessRules.HEALTH.matches(request)) {
                Problem full = new Problem(
                        Code.QUEUE_FULL,
                        "you have as many requests open as one tenant may; retry when some have ended.");
                ProblemDocument.of(full).send(request, response);
                return;
            }
        }
        chain.doFilter(request, response);
    }

    private boolean admit(HttpServletRequest request, ClientConnection connection) {
        AtomicInteger own = byTenant.computeIfAbsent(Tenants.of(request), _ -> new AtomicInteger());
        connection.onRequestEnd(() -> {
            own.decrementAndGet();
            busy.decrementAndGet();
        });
        int held = own.getAndIncrement();
        return held <= HELD_FOR_EACH_FREE * (threads - busy.incrementAndGet());
    }
}
