package io.warpline.web.usage;

import io.warpline.usage.UsageCounters;
import io.warpline.web.http.Tenants;
import jakarta.servlet.ServletException;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/** Adds the bodies of each request and its reply to the tenant's usage. It is a valve, since Tomcat has both counts. */
@Component
class TransferCounter implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    private final UsageCounters counters;

    TransferCounter(UsageCounters counters) {
        this.counters = counters;
    }

    @Override
    public void customize(TomcatServletWebServerFactory factory) {
        factory.addContextValves(new ValveBase(true) {
            @Override
            public void invoke(Request request, Response response) throws IOException, ServletException {
                try {
                    getNext().invoke(request, response);
                } finally {
                    count(request, response);
                }
            }
        });
    }

    private void count(Request request, Response response) {
        String tenant = Tenants.find(request);
        boolean admitted = response.getStatus() != 401 && response.getStatus() != 403;
        if (tenant != null && admitted && !tenant.equals(Tenants.OPERATOR) && isWork(request.getServletPath())) {
            // Tomcat discards what is written in reply to HEAD.
            long sent = request.getMethod().equals("HEAD") ? 0 : response.getContentWritten();
            counters.countTransfer(tenant, request.getCoyoteRequest().getBytesRead(), sent);
        }
    }

    /** Pages, probes and the actuator are nobody's use, and neither is asking about one's key or one's usage. */
    private static boolean isWork(String path) {
        return path.startsWith("/v1/")
                ? !path.equals("/v1/usage") && !path.equals("/v1/caller")
                : path.startsWith("/v2/models/");
    }
}
