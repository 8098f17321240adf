package io.warpline.web.tomcat;

import io.warpline.web.http.ProblemDocument;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.apache.coyote.ActionCode;
import org.jspecify.annotations.Nullable;

/** Replaces Tomcat's HTML error page with a problem document, for errors that no route could answer. */
public final class ProblemValve extends ErrorReportValve {
    @Override
    protected void report(Request request, Response response, @Nullable Throwable failure) {
        AtomicBoolean connected = new AtomicBoolean();
        response.getCoyoteResponse().action(ActionCode.IS_IO_ALLOWED, connected);
        if (response.getStatus() < 400
                || response.getContentWritten() > 0
                || !response.setErrorReported()
                || !connected.get()) {
            return;
        }
        String reason = failure == null ? response.getMessage() : failure.getMessage();
        if (reason != null && reason.contains("header line")) {
            // Tomcat quotes the line, which may hold a key.
            reason = "a header has a stray character, such as a carriage return";
        }
        ProblemDocument document = request.getAttribute(ProblemDocument.ATTRIBUTE) instanceof ProblemDocument left
                ? left
                : ProblemDocument.ofStatus(response.getStatus(), reason);
        try {
            response.resetBuffer(true);
            document.send(request, response);
        } catch (IOException e) {
            getContainer().getLogger().debug("The client left before its error was sent", e);
        }
    }
}
